package wire_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
)

func TestMain(m *testing.M) {
	wiretest.Init()
	// Most of these tests wait rather than work.
	_ = flag.Set("test.parallel", "12")
	os.Exit(m.Run())
}

var echoHi = wire.ToolCall{Name: "echo", Arguments: []byte(`{"text":"hi"}`)}

func newEndpoint(t testing.TB, server wire.Server) *wire.Endpoint {
	t.Helper()
	endpoint, err := wire.NewEndpoint(server)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(endpoint.Close)
	return endpoint
}

func newClient(t testing.TB, server wire.Server) *wire.Client {
	t.Helper()
	return newEndpoint(t, server).NewClient(wire.Options{})
}

type handlers = map[string]func(*wiretest.Message)

func serve(t testing.TB, on handlers) wire.Server {
	t.Helper()
	return wiretest.Serve(t, wiretest.Behaviour{On: on}.Handler())
}

// record is an observer that keeps what it hears.
type record struct {
	wire.Observer
	mu                sync.Mutex
	warnings, methods []string
}

func newRecord() *record {
	r := &record{}
	add := func(list *[]string, text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		*list = append(*list, text)
	}
	r.Warn = func(w result.Warning) { add(&r.warnings, w.Message) }
	r.Trace = func(e wire.Exchange) { add(&r.methods, e.Method) }
	return r
}

func (r *record) warned() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.warnings, "\n")
}

func (r *record) count(method string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(r.methods), func(other string) bool { return other != method }))
}

func mustCall(t testing.TB, client *wire.Client, observer *wire.Observer, call wire.ToolCall) wire.Reply {
	t.Helper()
	reply, err := client.CallTool(t.Context(), observer, call)
	if err != nil || reply.Error != nil {
		t.Fatalf("calling %s: %v, %v", call.Name, err, reply.Error)
	}
	return reply
}

func wantFailure(t testing.TB, err error, kind result.Kind, mention string) result.Failure {
	t.Helper()
	if err == nil {
		t.Fatalf("passed, want a failure of kind %s", kind)
	}
	failure := result.AsFailure(err, "not a Failure")
	if failure.Kind != kind || !strings.Contains(failure.Message+strings.Join(failure.Stderr, "\n"), mention) {
		t.Fatalf("got %s %q with stderr %q, want %s that mentions %q", failure.Kind, failure.Message, failure.Stderr, kind, mention)
	}
	return *failure
}

func callError(t testing.TB, client *wire.Client, call wire.ToolCall) error {
	t.Helper()
	_, err := client.CallTool(t.Context(), nil, call)
	return err
}
