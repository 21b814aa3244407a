package main

import (
	"testing"

	"mcpe2e/engine/web/app"
)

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
