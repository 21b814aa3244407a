package wire_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
)

func TestEveryFaultGetsItsVerdict(t *testing.T) {
	t.Parallel()
	for _, fault := range wiretest.Faults() {
		for _, load := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/load=%v", fault.Name, load), func(t *testing.T) {
				t.Parallel()
				heard := newRecord()
				client := newEndpoint(t, fault.Start(t)).NewClient(wire.Options{Load: load})
				reply, err := client.CallTool(t.Context(), &heard.Observer, echoHi)
				if err == nil && reply.Error != nil {
					err = reply.Error
				}
				if fault.Kind != "" {
					wantFailure(t, err, fault.Kind, fault.Mention)
					return
				}
				if err != nil || reply.Text() != "hi" {
					t.Fatalf("got %q, %v; want hi", reply.Text(), err)
				}
				if warned := heard.warned(); (warned != "") != fault.Warns || !strings.Contains(warned, fault.Mention) {
					t.Errorf("warned %q, want %+v", warned, fault.Verdict)
				}
			})
		}
	}
}

// The server takes 2.2 s to start, and the probe makes it start twice.
func TestAServerThatWeRestartHasItsWholeStartUpTimeAgain(t *testing.T) {
	t.Parallel()
	server := wiretest.Named("stdio/slow-to-start").Start(t)
	server.StartupTimeout = 4350 * time.Millisecond
	if reply := mustCall(t, newClient(t, server), nil, echoHi); reply.Text() != "hi" {
		t.Errorf("got %q", reply.Text())
	}
}
