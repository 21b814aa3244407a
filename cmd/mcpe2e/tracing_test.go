package main

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	spans "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// receiver takes spans by OTLP over HTTP and gRPC, and rewrites its file with a line for each.
type receiver struct {
	collector.UnimplementedTraceServiceServer
	file string

	mu    sync.Mutex
	spans []*spans.Span
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	var export collector.ExportTraceServiceRequest
	if request.URL.Path != "/v1/traces" || proto.Unmarshal(body, &export) != nil {
		http.NotFound(w, request)
		return
	}
	_, _ = r.Export(request.Context(), &export)
}

func (r *receiver) Export(_ context.Context, export *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, resource := range export.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			r.spans = append(r.spans, scope.Spans...)
		}
	}
	var lines strings.Builder
	for _, span := range r.spans {
		fmt.Fprintf(&lines, "%s |", r.path(span))
		for _, attribute := range span.Attributes {
			fmt.Fprintf(&lines, " %s=%s", attribute.Key, attribute.Value.GetStringValue())
		}
		fmt.Fprintf(&lines, " | %s | 00-%x-%x-01\n", span.Status.GetMessage(), span.TraceId, span.SpanId)
	}
	return &collector.ExportTraceServiceResponse{}, os.WriteFile(r.file, []byte(lines.String()), 0o600)
}

// path names a span after its ancestors.
func (r *receiver) path(span *spans.Span) string {
	parent := slices.IndexFunc(r.spans, func(other *spans.Span) bool { return slices.Equal(other.SpanId, span.ParentSpanId) })
	if parent < 0 {
		return hex.EncodeToString(span.ParentSpanId) + span.Name
	}
	return r.path(r.spans[parent]) + " > " + span.Name
}

// tracedServer has a tool that returns the trace context that it was sent, in _meta and in the header.
func tracedServer() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "traced", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "context"}, func(_ context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, map[string]string, error) {
		meta, _ := call.Params.Meta["traceparent"].(string)
		return nil, map[string]string{"meta": meta, "header": call.Extra.Header.Get("Traceparent")}, nil
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func TestTracing(t *testing.T) {
	runArchives(t, "tracing", func(params *testscript.Params) {
		params.Setup = func(env *testscript.Env) error {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			spans, byGRPC := &receiver{file: env.WorkDir + "/spans.txt"}, grpc.NewServer()
			collector.RegisterTraceServiceServer(byGRPC, spans)
			go func() { _ = byGRPC.Serve(listener) }()
			env.Defer(byGRPC.Stop)
			env.Setenv("GRPC_COLLECTOR", "http://"+listener.Addr().String())
			for name, handler := range map[string]http.Handler{"COLLECTOR": spans, "TRACED": tracedServer()} {
				server := httptest.NewServer(handler)
				env.Defer(server.Close)
				env.Setenv(name, server.URL)
			}
			return nil
		}
		params.Cmds["hasline"] = func(ts *testscript.TestScript, _ bool, args []string) {
			if want := strings.TrimSpace(ts.ReadFile(args[1])); want == "" || !strings.Contains(ts.ReadFile(args[0]), want+"\n") {
				ts.Fatalf("no line of %s ends in %q", args[0], want)
			}
		}
	})
}
