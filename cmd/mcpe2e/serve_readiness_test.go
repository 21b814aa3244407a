package main

import (
	"os"
	"os/exec"
	"testing"

	"mcpe2e/engine/web/app"
)

func TestPruningSparesTheBaselinesOfTheWebApp(t *testing.T) {
	t.Parallel()
	_, admin, folder := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", demoTarget)
	saveScript(admin, "smoke", 0, echoScript)
	var ids [3]string
	for i := range ids {
		ids[i] = startRun(admin, app.RunRequest{Suite: "smoke", Target: "shop"})
		admin.Finish(ids[i])
	}
	admin.Want(204, "PUT /runs/"+ids[0]+"/baseline", nil)
	prune := exec.Command("mcpe2e", "runs", "prune", "--keep=0")
	prune.Env = append(os.Environ(), "MCPE2E_HOME="+folder)
	if output, err := prune.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	wantValues(t, admin.Want(200, "GET /runs", nil), "#.id", `["`+ids[2]+`","`+ids[0]+`"]`)
}

func TestServeIsNotReadyWhereTestsLackedAModel(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", demoTarget)
	admin.Want(200, "PUT /models/openai/keyless", app.Model{})
	for version, step := range [][2]string{
		{`skip("not on this plan")`, "ready"}, {`agent.ask("hi")`, "unknown"}, {`agent.ask("hi", model = "openai/keyless")`, "unknown"},
	} {
		saveScript(admin, "mixed", version, echoScript+"def test_other():\n    "+step[0]+"\n")
		wantValues(t, admin.Finish(startRun(admin, app.RunRequest{Suite: "mixed", Target: "shop"})), "report.status", "passed", "report.summary.skipped", "1")
		wantValues(t, admin.Want(200, "GET /readiness", nil), "0.answer", step[1])
	}
}
