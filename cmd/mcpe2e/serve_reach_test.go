package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/webtest"
)

func TestServeLendsItsModels(t *testing.T) {
	t.Parallel()
	var asked atomic.Int64
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": %q}}]}`, r.Header.Get("Authorization"))
	}))
	defer provider.Close()
	_, admin, _ := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", demoTarget)
	admin.Want(200, "PUT /models/openai/small", app.Model{BaseURL: provider.URL + "/v1", APIKey: shopKey})
	saveScript(admin, "agent", 0, "def test_ask(client):\n    print(agent.ask('Hello').text)\n")
	admin.Want(400, "POST /runs", app.RunRequest{Suite: "agent", Target: "shop", Settings: onModels("openai/large")})
	run := admin.Finish(startRun(admin, app.RunRequest{Suite: "agent", Target: "shop", Settings: onModels("openai/small")}))
	wantValues(t, run, "report.tests.0.error", "", "report.tests.0.output.0", "Bearer ***")

	before := asked.Load()
	id := admin.Want(202, "POST /drafts", app.DraftRequest{Suite: "found", Target: "shop", Kind: app.Discovery, Model: "openai/small"}).Get("id").Str
	admin.Want(200, "GET /runs/"+id+"/events", nil)
	if job := admin.Want(200, "GET /jobs/"+id, nil); asked.Load() == before || job.Get("status").Str != "error" || strings.Contains(job.Body, shopKey) {
		t.Errorf("a discovery whose model writes no requests: %s", job.Body)
	}
}

func TestServeRunsLoadsOnWorkers(t *testing.T) {
	const token = "token-of-the-test-cluster"
	t.Setenv(cluster.TokenVariable, token)
	nats, err := cluster.Embed("", cluster.Access{Token: token})
	if err != nil {
		t.Fatal(err)
	}
	defer nats.Close()
	address := nats.Access(token).URL
	worker := exec.Command("mcpe2e", "worker", "--nats", address, "--name=far")
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = worker.Process.Kill(), worker.Wait() }()

	_, admin, _ := serveForTest(t, "--nats", address)
	target := guardedTarget(t)
	target.AllowLoad = true
	admin.Want(200, "PUT /targets/shop", target)
	saveScript(admin, "load", 0, `
def echo(client):
    client.call("echo", {"message": "hi"})
def peek(client):
    env("PATH")
def test_echo():
    load(vus = 2, iterations = 6, mix = echo)
def test_peek():
    load(vus = 1, iterations = 1, mix = peek)
`)
	run := admin.Finish(startRun(admin, app.RunRequest{Suite: "load", Target: "shop", Workers: 1}))
	wantValues(t, run, "report.tests.0.error", "", "report.tests.0.loads.0.count", "6", "report.tests.0.loads.0.workers.0.name", "far", "report.tests.1", "~may not")

	// A run is held to the name too, which a server with no TLS cannot show.
	_, wary, _ := serveForTest(t, "--nats", address, "--nats-server-name", "nats.test")
	wary.Want(200, "PUT /targets/shop", target)
	saveScript(wary, "load", 0, `load(vus = 1, iterations = 1, mix = lambda: assert(True))`)
	wantValues(t, wary.Finish(startRun(wary, app.RunRequest{Suite: "load", Target: "shop", Workers: 1})), "@this", "~secure connection not available")
}

func TestServeDraftsASuiteThatRuns(t *testing.T) {
	t.Parallel()
	_, admin, _ := serveForTest(t)
	admin.Want(200, "PUT /targets/shop", guardedTarget(t))
	draft := func(in app.DraftRequest) webtest.Answer {
		id := admin.Want(202, "POST /drafts", in).Get("id").Str
		admin.Want(200, "GET /runs/"+id+"/events", nil)
		return admin.Want(200, "GET /jobs/"+id, nil)
	}
	wantValues(t, draft(app.DraftRequest{Suite: "heavy", Target: "shop", Kind: "load"}), "status", "error", "draft.log", "~does not allow")
	wantValues(t, draft(app.DraftRequest{Suite: "drafted", Target: "shop"}), "status", "passed")
	admin.Want(400, "POST /drafts", app.DraftRequest{Suite: "drafted", Target: "shop"})
	wantValues(t, admin.Want(200, "GET /suites", nil), "#.name", `["drafted"]`, "0.updated_by", "admin@example.com")
	if script := admin.Want(200, "GET /suites/drafted/versions/1", nil).Body; strings.Contains(script, shopKey) {
		t.Errorf("the draft holds the credential: %s", script)
	}
	wantValues(t, admin.Finish(startRun(admin, app.RunRequest{Suite: "drafted", Target: "shop"})), "report.status", "passed", "report.tests.#.error", "[]")
}
