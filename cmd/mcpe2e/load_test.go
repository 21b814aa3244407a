package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
)

func TestLoadArchives(t *testing.T) {
	t.Parallel()
	runArchives(t, "load")
}

// runLoadScript gives the tests of a run by name. It may be called from any goroutine.
func runLoadScript(t *testing.T, source string) map[string]*result.Test {
	t.Helper()
	command := exec.Command("mcpe2e", "script", "run", "--json", "-")
	command.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(command.Dir, "a_test.star"), []byte(source), 0o600); err != nil {
		t.Error(err)
	}
	var console strings.Builder
	command.Stderr = &console
	output, _ := command.Output() // The document holds the verdicts.
	var run result.Run
	if err := json.Unmarshal(output, &run); err != nil || len(run.Tests) == 0 {
		t.Errorf("no test ran: %v\n%s", err, &console)
	}
	tests := map[string]*result.Test{}
	for _, test := range run.Tests {
		tests[test.Name] = test
	}
	return tests
}

// serverInScript gives the expression for a server.
func serverInScript(server wire.Server) string {
	text := fmt.Sprintf("mcp.server(url = %q", server.URL)
	if server.IsStdio() {
		env, _ := json.Marshal(server.Env)
		text = fmt.Sprintf("mcp.server(command = %q, env = %s", server.Command, env)
	}
	if server.Timeout > 0 {
		text += fmt.Sprintf(", timeout = %q", server.Timeout)
	}
	if server.MaxMessageBytes > 0 {
		text += fmt.Sprintf(", max_message_bytes = %d", server.MaxMessageBytes)
	}
	return text + ")"
}

const sayHi = `
def hi(client):
    assert.eq(client.call("echo", {"text": "hi"}).text, "hi")
`

func TestFaultsGetTheSameVerdictSinglyAndUnderLoad(t *testing.T) {
	t.Parallel()
	// A run's loads take turns, and many faults are a wait, so several runs share the table.
	const runs = 19
	faults := wiretest.Faults()
	var running sync.WaitGroup
	for first := range runs {
		source := sayHi + "def loaded():\n    load(mix = hi, vus = 3, iterations = 3)\n"
		for i := first; i < len(faults); i += runs {
			name := faults[i].Name
			source += fmt.Sprintf("test(hi, name = %q, server = %s)\n", "hi "+name, serverInScript(faults[i].Start(t)))
			source += fmt.Sprintf("test(loaded, name = %q, server = %s)\n", "loaded "+name, serverInScript(faults[i].Start(t)))
		}
		running.Go(func() {
			tests := runLoadScript(t, source)
			for i := first; i < len(faults); i += runs {
				for _, fn := range []string{"hi", "loaded"} {
					if name := fn + " " + faults[i].Name; !hasVerdict(tests[name], faults[i].Verdict) {
						t.Errorf("%s: want %+v, got %s", name, faults[i].Verdict, verdictText(tests[name]))
					}
				}
			}
		})
	}
	running.Wait()
}

func verdictText(test *result.Test) string {
	if test == nil {
		return "no test"
	}
	return fmt.Sprintf("%s, error %#v, warnings %v", test.Status, test.Error, test.Warnings)
}

func hasVerdict(test *result.Test, want wiretest.Verdict) bool {
	switch {
	case test == nil:
		return false
	case want.Kind != "":
		return test.Status == result.Failed && test.Error.Kind == want.Kind &&
			strings.Contains(test.Error.Message+strings.Join(test.Error.Stderr, "\n"), want.Mention)
	}
	var warned string
	for _, warning := range test.Warnings {
		if warning.Kind != result.WarnLoad { // Those are about this machine.
			warned += warning.Message
		}
	}
	return test.Status == result.Passed && (warned != "") == want.Warns && strings.Contains(warned, want.Mention)
}

func TestLoadsRunOverEveryTransportAndRevision(t *testing.T) {
	t.Parallel()
	source := `
def add(client, ctx):
    assert.eq(client.protocol, ctx.shared)
    assert.eq(client.call("add", {"a": ctx.vu, "b": ctx.iteration}).data["sum"], ctx.vu + ctx.iteration)

def on(revision):
    return lambda: assert.eq(load(mix = add, vus = 4, iterations = 40, shared = revision).tools["add"].count, 40)
`
	var names []string
	for _, transport := range []string{wiretest.Stdio, wiretest.HTTP, wiretest.SSE} {
		for _, revision := range wire.Revisions {
			if transport != wiretest.SSE || revision != wiretest.Modern {
				names = append(names, transport+" "+revision)
				source += fmt.Sprintf("test(on(%q), name = %q, server = %s)\n", revision, transport+" "+revision, serverInScript(wiretest.StartSDK(t, transport, revision)))
			}
		}
	}
	tests := runLoadScript(t, source)
	for _, name := range names {
		if !hasVerdict(tests[name], wiretest.Verdict{}) {
			t.Errorf("%s: %s", name, verdictText(tests[name]))
		}
	}
}
