package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/webtest"
)

const (
	echoScript = `
def test_echo(client):
    assert.eq(client.call("echo", {"message": "hi"}).text, var("want", "hi"))
`
	brokenScript = `
def test_echo(client):
    assert.eq(client.call("echo", {"message": "hi"}).text, "bye")
`
	slowScript = echoScript + `
def test_slow():
    sleep("100s")
`
)

var demoTarget = app.Target{Connection: app.Connection{Address: app.Address{Demo: true}}}

// runProgram runs mcpe2e in a folder, and gives its output.
func runProgram(t *testing.T, folder string, args ...string) string {
	t.Helper()
	command := exec.Command("mcpe2e", args...)
	command.Dir = folder
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("mcpe2e %s: %v\n%s", args, err, output)
	}
	return string(output)
}

func saveScript(c *webtest.Client, suite string, base int, script string, more ...app.File) {
	c.Want(201, "POST /suites/"+suite+"/versions", app.SuiteInput{Base: base, Files: append(more, app.File{Path: "a_test.star", Text: script})})
}

func startRun(c *webtest.Client, request app.RunRequest) string {
	return c.Want(202, "POST /runs", request).Get("id").Str
}

func wantValues(t *testing.T, answer webtest.Answer, pathsAndValues ...string) {
	t.Helper()
	for i := 0; i < len(pathsAndValues); i += 2 {
		path, want := pathsAndValues[i], pathsAndValues[i+1]
		part, isPart := strings.CutPrefix(want, "~")
		if got := answer.Get(path).String(); got != want && (!isPart || !strings.Contains(got, part)) {
			t.Errorf("%s: got %q, want %q, in %.600s", path, got, want, answer.Body)
		}
	}
}

// awaitEvent watches a run live until an event holds a text.
func awaitEvent(t *testing.T, c *webtest.Client, id, text string) {
	t.Helper()
	stream := c.Open("GET", "/api/v1/runs/"+id+"/events", nil)
	defer stream.Body.Close()
	for lines := bufio.NewScanner(stream.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
	t.Fatalf("no event held %s: %s", text, c.Want(200, "GET /runs/"+id, nil).Body)
}

func TestServeFromTargetToComparison(t *testing.T) {
	t.Parallel()
	_, admin, folder := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", demoTarget)
	wantValues(t, admin.Want(200, "POST /targets/shop/inspection", nil), `offer.tools.#(name=="echo").name`, "echo")
	wantValues(t, admin.Want(200, "POST /targets/shop/calls", map[string]any{"tool": "echo", "arguments": map[string]string{"message": "hi"}}), "text", "hi", "failure", "")
	wantValues(t, admin.Want(200, "POST /targets/shop/calls", app.Call{Tool: "ecco"}), "failure.message", "~ecco")
	wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", "unknown")

	check := func(script string) webtest.Answer {
		return admin.Want(200, "POST /checks", map[string][]app.File{"files": {{Path: "a_test.star", Text: script}}})
	}
	wantValues(t, check(echoScript), "tests.0.id", "a_test.star::test_echo", "problems", "")
	wantValues(t, check("\ndef test_a(:\n"), "problems.0.line", "2")

	request := app.RunRequest{Suite: "smoke", Target: "shop"}
	saveScript(admin, "smoke", 0, echoScript)
	first := startRun(admin, request)
	wantValues(t, admin.Finish(first), "report.status", "passed", "report.id", first, "job.state", "ended", "report.summary.total", "1")
	wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", "ready")
	admin.Want(204, "PUT /runs/"+first+"/baseline", nil)

	saveScript(admin, "smoke", 1, brokenScript)
	admin.Want(409, "POST /suites/smoke/versions", app.SuiteInput{Base: 1})
	wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", "unknown", "0.reason", "~version 2")
	wantValues(t, admin.Want(200, "GET /suites/smoke/diff", nil), "0.unified", `~+    assert.eq(client.call("echo", {"message": "hi"}).text, "bye")`)
	second := startRun(admin, request)
	wantValues(t, admin.Finish(second), "report.status", "failed", "report.comparison.old.id", first, "report.trend.points.#", "2")
	wantValues(t, admin.Want(200, "GET /runs/"+second+"/comparison", nil), "tests.0.change", "newly_failing")
	wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", "not_ready")
	for _, format := range []string{"html", "json", "junit", "markdown"} {
		if report := admin.Want(200, "GET /runs/"+second+"/report/"+format, nil); !strings.Contains(report.Body, "test_echo") {
			t.Errorf("the %s report lacks the test", format)
		}
	}

	wantValues(t, admin.Want(201, "POST /suites/smoke/versions/1/restore", nil), "number", "3")
	request.Vars = map[string]string{"want": "--help"}
	wantValues(t, admin.Finish(startRun(admin, request)), "report.tests.0.error.want", "~--help")

	scripts := t.TempDir()
	if err := os.WriteFile(filepath.Join(scripts, "a_test.star"), []byte(echoScript), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(scripts, "home.env"), []byte("MCPE2E_HOME='"+folder+"'"), 0o600); err != nil {
		t.Fatal(err)
	}
	runProgram(t, scripts, "script", "run", "--env-file=home.env", "--server=demo", "--suite=ci", "--target-name=shop")
	wantValues(t, admin.Want(200, "GET /runs?target=shop", nil), "#.suite", `["ci","smoke","smoke","smoke"]`)
	admin.Want(204, "DELETE /suites/smoke", nil)
	wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", "ready", "0.suites.#.run.suite", `["ci"]`)

	for route, path := range map[string]string{
		"/runs": "/runs", "/runs/{id}": "/runs/" + second, "/readiness": "/readiness", "/audit": "/audit", "/users": "/users",
		"/targets/{name}/inspection": "/targets/shop/inspection", "/suites/{name}/versions/{number}": "/suites/smoke/versions/latest",
	} {
		wantDocumented(t, admin, route, path)
	}
}

func TestServeQueuesStopsAndSurvivesBeingKilled(t *testing.T) {
	t.Parallel()
	server, admin, folder := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", demoTarget)
	saveScript(admin, "slow", 0, slowScript)
	saveScript(admin, "quick", 0, echoScript)
	slow, quick := app.RunRequest{Suite: "slow", Target: "shop"}, app.RunRequest{Suite: "quick", Target: "shop"}

	stopped, withdrawn, killed, waiting := startRun(admin, slow), startRun(admin, quick), startRun(admin, slow), startRun(admin, quick)
	awaitEvent(t, admin, stopped, `"type":"test_end"`)
	wantValues(t, admin.Want(200, "GET /queue", nil), "#.state", `["running","queued","queued","queued"]`)
	wantValues(t, admin.Want(200, "GET /runs/"+stopped, nil), "report.status", "running", "report.summary.passed", "1")
	admin.Want(409, "GET /runs/"+stopped+"/report/junit", nil)
	wantValues(t, admin.Want(202, "POST /runs/"+withdrawn+"/stop", nil), "state", "withdrawn")
	admin.Want(202, "POST /runs/"+stopped+"/stop", nil)
	wantValues(t, admin.Finish(stopped), "report.status", "interrupted", "report.reason", "admin@example.com stopped the run")
	admin.Want(409, "PUT /runs/"+stopped+"/baseline", nil)

	awaitEvent(t, admin, killed, `"type":"test_end"`)
	awaitEvent(t, admin, killed, `a_test.star::test_slow`)
	if output, err := exec.Command("mcpe2e", "serve", "--addr=127.0.0.1:0", "--data", folder).CombinedOutput(); err == nil || !strings.Contains(string(output), "another mcpe2e serve") {
		t.Errorf("a second server on the same data: %v: %s", err, output)
	}
	token := admin.Want(201, "POST /tokens", app.TokenInput{Name: "last"}).Get("secret").Str
	admin.Want(200, "PUT /schedules/yearly", app.Schedule{Cron: "@yearly", Run: quick})
	saveScript(admin, "quick", 1, brokenScript)
	server.End(os.Kill)

	server = webtest.Serve(t, "mcpe2e", folder)
	if admin = server.Stranger(); server.Link != "" {
		t.Error("the server offers a link, though it has an admin")
	}
	admin.Token = token
	wantValues(t, admin.Want(200, "GET /runs/"+killed, nil), "job.state", "ended", "report.status", "interrupted", "report.tests.#.name", `["test_echo"]`)
	wantValues(t, admin.Want(200, "GET /runs/"+killed, nil), "report.unfinished.running", `["a_test.star::test_slow"]`)
	wantOnPage(t, server.SignIn("admin@example.com"), "/runs/"+killed, "Still running at the end", "test_slow", `class="good" width="50%"`)
	wantValues(t, admin.Finish(waiting), "report.status", "passed", "job.request.version", "1")
	wantValues(t, admin.Want(200, "GET /runs", nil), "#.status", `["passed","interrupted","interrupted"]`)
	wantValues(t, admin.Want(200, "GET /suites/quick", nil), "version", "2")
	wantValues(t, admin.Want(200, "GET /schedules", nil), "0.name", "yearly")
	wantValues(t, admin.Want(200, "GET /audit?offset=1&limit=1", nil), "0.action", "suite.save")
}

func TestServeLimitsARun(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t, "--max-run-time=1s")
	admin.Want(200, "PUT /targets/shop", demoTarget)
	saveScript(admin, "slow", 0, slowScript)
	wantValues(t, admin.Finish(startRun(admin, app.RunRequest{Suite: "slow", Target: "shop"})), "report.reason", "~time limit of 1s")
	if runtime.GOOS != "linux" {
		return
	}
	_, admin, _ = serveForTest(t, "--max-run-memory=150MiB")
	admin.Want(200, "PUT /targets/shop", demoTarget)
	saveScript(admin, "big", 0, "def test_big():\n    kept = ['x' * 20000000 for _ in range(10)]\n    sleep('100s')\n    print(len(kept))\n")
	wantValues(t, admin.Finish(startRun(admin, app.RunRequest{Suite: "big", Target: "shop"})), "report.status", "interrupted", "report.reason", "~memory limit of 150 MiB")
}

func TestServeHoldsLoadsToTheirTargets(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	admin.Want(200, "PUT /targets/prod", demoTarget)
	staging := demoTarget
	staging.AllowLoad, staging.MaxVUs, staging.MaxLoadSeconds = true, 2, 60
	admin.Want(200, "PUT /targets/staging", staging)
	saveScript(admin, "load", 0, `
def echo(client):
    client.call("echo", {"message": "hi"})
def test_within():
    load(vus = 2, iterations = 4, mix = echo)
def test_users():
    load(vus = 3, iterations = 4, mix = echo)
def test_time():
    load(vus = 1, duration = "61s", mix = echo)
def test_elsewhere():
    mcp.connect("prod").call("echo", {"message": "hi"})
`)
	for _, c := range []struct {
		request app.RunRequest
		want    string
	}{
		{app.RunRequest{Target: "staging"}, `["passed","error","error","error"]`},
		{app.RunRequest{Target: "staging", Also: []string{"prod"}}, `["error","error","error","passed"]`},
	} {
		c.request.Suite = "load"
		wantValues(t, admin.Finish(startRun(admin, c.request)), "report.tests.#.status", c.want)
	}
}

func TestServeTellsOfRegressionAndRecovery(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	received := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- gjson.GetBytes(body, "event").Str
	}))
	defer hook.Close()
	wantNotice := func(want string) {
		t.Helper()
		select {
		case got := <-received:
			if got != want {
				t.Fatalf("got a notice of %s, want %s", got, want)
			}
		case <-time.After(time.Minute):
			t.Fatalf("no notice of %s came", want)
		}
	}
	request := app.RunRequest{Suite: "smoke", Target: "shop"}
	admin.Want(200, "PUT /targets/shop", demoTarget)
	wantValues(t, admin.Want(200, "PUT /channels/team", app.Channel{Kind: "webhook", URL: hook.URL}), "url", "")
	admin.Want(204, "POST /channels/team/test", nil)
	wantNotice("test")
	saveScript(admin, "smoke", 0, echoScript)
	admin.Want(200, "PUT /schedules/nightly", app.Schedule{Cron: "@yearly", Run: request, Channels: []string{"team"}})
	for _, used := range []string{"/channels/team", "/targets/shop", "/suites/smoke"} {
		admin.Want(409, "DELETE "+used, nil)
	}
	runSchedule := func() { admin.Finish(admin.Want(202, "POST /schedules/nightly/runs", nil).Get("id").Str) }

	runSchedule()
	saveScript(admin, "smoke", 1, brokenScript)
	admin.Finish(startRun(admin, request)) // it sees the failure first, and must not silence the schedule
	runSchedule()
	wantNotice("regression")
	runSchedule()
	saveScript(admin, "smoke", 2, echoScript)
	runSchedule()
	wantNotice("recovery")
}
