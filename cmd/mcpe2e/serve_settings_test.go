package main

import (
	"strings"
	"testing"

	"mcpe2e/engine/run"
	"mcpe2e/engine/web/webtest"
)

func onModels(names ...string) run.Settings { return run.Settings{Models: names} }

// settingsScript has a test that warns, since it checks nothing, and a test that fails.
const settingsScript = echoScript + `
def test_warns(client):
    pass

def test_fails(client):
    assert.eq(client.call("echo", {"message": "hi"}).text, "bye")
`

func TestServeTakesStrictSeedAndPassRate(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", demoTarget)
	saveScript(admin, "s", 0, settingsScript)
	post := func(status int, request map[string]any) webtest.Answer {
		t.Helper()
		request["suite"], request["target"] = "s", "shop"
		return admin.Want(status, "POST /runs", request)
	}
	finish := func(request map[string]any) webtest.Answer { return admin.Finish(post(202, request).Get("id").Str) }

	failed := finish(map[string]any{})
	wantValues(t, failed, "report.status", "failed", "report.summary.passed", "2")
	wantValues(t, finish(map[string]any{"min_pass_rate": 0.6, "seed": 0}), "report.status", "passed", "report.seed", "0", "report.gates.0.name", "min-pass-rate")
	wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", "not_ready")
	admin.Want(204, "POST /runs/"+failed.Get("id").Str+"/set-aside", nil)
	wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", "unknown", "0.reason", "~only by its gate")
	wantValues(t, finish(map[string]any{"min_pass_rate": 0.6, "seed": 7, "strict": true}), "report.status", "failed", "report.seed", "7", "report.summary.passed", "1")
	for _, rate := range []float64{-0.1, 70} {
		if answer := post(400, map[string]any{"min_pass_rate": rate}); !strings.Contains(answer.Body, `"min_pass_rate"`) {
			t.Errorf("the error for a rate of %v does not name the field: %s", rate, answer.Body)
		}
	}

	// The rest of a Spec reaches the host, so the API must not know it.
	for field, value := range map[string]any{
		"Paths": []string{"."}, "Script": "x", "EnvFiles": []string{"x"}, "UpdateSnapshots": true,
		"Servers": struct{}{}, "Agents": struct{}{}, "Cluster": struct{}{}, "Output": struct{}{}, "LoadLimits": struct{}{},
	} {
		post(400, map[string]any{field: value})
	}

	form := []string{"suite", "s", "target", "shop", "strict", "on"}
	submit(t, admin, 400, "/new/run", append(form, "seed", "x")...)
	submit(t, admin, 400, "/new/run", append(form, "min_pass_rate", "70")...)
	form = append(form, "seed", "42", "min_pass_rate", "30%")
	id := strings.TrimPrefix(submit(t, admin, 303, "/new/run", form...).Header.Get("Location"), "/runs/")
	wantValues(t, admin.Finish(id), "report.status", "passed", "report.seed", "42", "report.strict", "true", "job.request.min_pass_rate", "0.3")
}
