package harness

import (
	"context"
	"errors"
	"testing"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

func TestAHarnessPassesTheGate(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, refused := range []host.Action{host.RunCommand, host.ReadVariable} {
		gate := host.NewGate(func(action host.Action, _ string) bool { return action != refused })
		_, err := New(&Spec{Kind: "codex"}, Host{Gate: gate})
		if failure, ok := errors.AsType[*result.Failure](err); !ok || failure.Kind != result.KindConfig {
			t.Errorf("where a script may not %s: got %v, want a refusal", refused, err)
		}
	}
}

func TestAServersFailureOutranksTheHarnessesAnswer(t *testing.T) {
	died := result.Failf(result.KindServerExited, "the server exited")
	toolbox, err := agent.NewToolbox([]agent.Server{{
		Tools: [][]byte{[]byte(`{"name":"echo"}`)},
		Call:  func(context.Context, string, []byte) (wire.Reply, error) { return wire.Reply{}, died },
	}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	turn := newTurn(t.Context(), Brief{Toolbox: toolbox, MaxSteps: 5})
	_, _ = turn.call("echo", "{}")
	if turn.ctx.Err() == nil {
		t.Error("the harness was not stopped")
	}
	if _, err := turn.call("echo", "{}"); !errors.Is(err, errNoTurn) {
		t.Errorf("a later call gave %v", err)
	}
	turn.say("All is well.")
	if steps, err := turn.end(nil); !errors.Is(err, died) || len(steps) != 1 {
		t.Errorf("got %d steps and %v, want the one call and the server's failure", len(steps), err)
	}
}
