//go:build !race

package loadtest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"mcpe2e/builtins"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/host"
)

func TestMain(m *testing.M) {
	wiretest.Init()
	os.Exit(m.Run())
}

// allocationsOf runs a load. The server is another process, so what is counted is the client's.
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
	before := iterationAllocations()
	document := run.Execute(t.Context())
	if test := document.Tests[0]; test.Error != nil || test.Loads[0].Count != int64(iterations) {
		t.Fatalf("the load did not run: %v", test.Error)
	}
	return float64(iterationAllocations() - before)
}

// iterationAllocations counts all so far that iterations made. What the load does by the clock, such as
// measuring the server, is left out, since a busy machine makes more of it.
func iterationAllocations() (count int64) {
	runtime.GC() // The profile is as of the last collection but one.
	runtime.GC()
	length, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, 2*length+1000)
	length, _ = runtime.MemProfile(records, true)
	for _, record := range records[:length] {
		if slices.ContainsFunc(record.Stack(), func(pc uintptr) bool { return ofIteration.MatchString(runtime.FuncForPC(pc - 1).Name()) }) {
			count += record.AllocObjects
		}
	}
	return count
}

var ofIteration = regexp.MustCompile(`load\.\(\*actor\)\.iterate$|wire\.\(\*connection\)\.receive$`)

func TestAnIterationAllocatesLittle(t *testing.T) {
	const few, more, budget = 500, 1000, 12
	runtime.MemProfileRate = 1
	allocationsOf(t, few) // Some things are made once for the process.
	each := (allocationsOf(t, few+more) - allocationsOf(t, few)) / more
	t.Logf("%.2f allocations an iteration", each)
	if each < 1 || each > budget {
		t.Errorf("a call and an assertion make %.1f allocations, want 1 to %d", each, budget)
	}
}
