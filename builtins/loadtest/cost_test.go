//go:build !race

package loadtest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"mcpe2e/builtins"
	"mcpe2e/engine/host"
	"mcpe2e/engine/result"
	"mcpe2e/engine/runner"
	"mcpe2e/engine/wire/wiretest"
)

func TestMain(m *testing.M) {
	wiretest.Init()
	os.Exit(m.Run())
}

// allocationsOf counts those of a whole run. The server is another process, so they are all the client's.
func allocationsOf(t *testing.T, iterations int) float64 {
	t.Helper()
	server, path := wiretest.Named("stdio/correct").Start(t), filepath.Join(t.TempDir(), "a_test.star")
	env := ""
	for name, value := range server.Env {
		env += fmt.Sprintf("%q: %q,", name, value)
	}
	source := fmt.Sprintf(`
def hi(client):
    assert.eq(client.call("echo", {"text": "hi"}).text, "hi")
def test_load():
    load(server = mcp.server(command = %q, env = {%s}), mix = hi, vus = 16, iterations = %d)
`, server.Command, env, iterations)
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	run, err := runner.New(runner.Options{
		Language: builtins.Language(), Policy: host.AllowAll, Masker: new(result.Masker), Header: result.Header{Files: []string{path}},
	})
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	document := run.Execute(t.Context())
	runtime.ReadMemStats(&after)
	if test := document.Tests[0]; test.Error != nil || test.Loads[0].Count != int64(iterations) {
		t.Fatalf("the load did not run: %v", test.Error)
	}
	return float64(after.Mallocs - before.Mallocs)
}

func TestAnIterationAllocatesLittle(t *testing.T) {
	// The budget has a little to spare for what depends on time, such as measuring the server.
	const few, more, budget = 1000, 20_000, 13
	allocationsOf(t, few) // Some things are made once for the process.
	if each := (allocationsOf(t, few+more) - allocationsOf(t, few)) / more; each > budget {
		t.Errorf("a call and an assertion make %.1f allocations, want at most %d", each, budget)
	}
}
