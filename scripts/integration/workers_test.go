//go:build integration

package integration

import (
	"path/filepath"
	"testing"

	"mcpe2e/engine/web/app"
)

func TestALoadRunsOnWorkersThroughNATS(t *testing.T) {
	const token = "a-cluster-token"
	t.Setenv("MCPE2E_NATS_TOKEN", token)
	broker := start(t, filepath.Join(installed, "debian/usr/sbin/nats-server"), "--addr=127.0.0.1", "--port=-1", "--jetstream", "--store_dir=.", "--auth", token)
	url := "nats://" + addressOf(t, broker, "127.0.0.1")
	for range 2 {
		start(t, binary, "worker", "--nats", url)
	}
	_, admin := serve(t, "--nats", url)
	saveScript(admin, 0, `
def echo(client):
    assert.eq(client.call("echo", {"message": "hi"}).text, var("want"))

def test_load():
    load(vus = 4, iterations = 40, mix = echo)
`)
	for _, c := range []struct{ answer, want string }{{"hi", `["passed",40,0,2]`}, {"bye", `["failed",40,40,2]`}} {
		request := app.RunRequest{Suite: "smoke", Target: "shop", Workers: 2}
		request.Vars = map[string]string{"want": c.answer}
		report := admin.Finish(admin.Want(202, "POST /runs", request).Get("id").Str).Get("report")
		if got := report.Get("[status,tests.0.loads.0.iterations,tests.0.loads.0.errors,tests.0.loads.0.workers.#]").Raw; got != c.want {
			t.Errorf("got the status, iterations, errors and workers %s, want %s: %.3000s", got, c.want, report.Get("[reason,tests]").Raw)
		}
	}
}
