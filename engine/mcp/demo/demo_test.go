package demo

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMain(m *testing.M) {
	if os.Getenv("SERVE_DEMO") == "" {
		m.Run()
	} else if err := ServeStdio(context.Background()); err != nil {
		panic(err)
	}
}

func stdioDemo(t *testing.T) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env = append(os.Environ(), "SERVE_DEMO=1")
	return command
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryTransportAndRevision(t *testing.T) {
	server := httptest.NewServer(Handler())
	defer server.Close()
	for _, c := range []struct {
		name, version string
		transport     mcp.Transport
	}{
		{"stdio", "2026-07-28", &mcp.CommandTransport{Command: stdioDemo(t)}},
		{"stateless", "2026-07-28", &mcp.StreamableClientTransport{Endpoint: server.URL + "/mcp"}},
		{"sessions", "2025-11-25", &mcp.StreamableClientTransport{Endpoint: server.URL + "/mcp"}},
		{"sse", "2024-11-05", &mcp.SSEClientTransport{Endpoint: server.URL + "/sse"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			stages := make(chan string, 2*len(deliveryStages))
			client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
				ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { stages <- r.Params.Message },
			})
			session := must(client.Connect(t.Context(), c.transport, &mcp.ClientSessionOptions{ProtocolVersion: c.version}))
			defer session.Close()
			if got := session.InitializeResult().ProtocolVersion; got != c.version {
				t.Errorf("speaks %s", got)
			}
			goShopping(t, session)
			readContent(t, session)
			must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "track_delivery", Meta: mcp.Meta{"progressToken": 1}, Arguments: json.RawMessage(`{"seconds":0}`)}))
			for _, want := range deliveryStages {
				if got := <-stages; got != want {
					t.Errorf("progress: got %s, want %s", got, want)
				}
			}
		})
	}
}

func goShopping(t *testing.T, session *mcp.ClientSession) {
	call := func(tool, arguments string) (string, bool) {
		reply := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))
		return reply.Content[0].(*mcp.TextContent).Text, reply.IsError
	}
	var opened cartView
	text, _ := call("add_to_cart", `{"sku":"00742"}`)
	if err := json.Unmarshal([]byte(text), &opened); err != nil {
		t.Fatal(text)
	}
	ids := strings.NewReplacer("CART", opened.ID, "ORDER", strings.Replace(opened.ID, "cart", "order", 1))
	for _, c := range []struct {
		tool, arguments, want string
		fails                 bool
	}{
		{"search", `{"query":"KETTLE blue"}`, `"sku":"00742"`, false},
		{"search", `{"query":"kettle","limit":1}`, `"total":2`, false},
		{"search", `{"query":"sofa"}`, `"items":[]`, false},
		{"get_product", `{"sku":"00742"}`, `"price":34.5`, false},
		{"get_product", `{"sku":"742"}`, "unknown SKU", true},
		{"add_to_cart", `{"sku":"01377"}`, "sold out", true},
		{"add_to_cart", `{"sku":"00742","quantity":0}`, "quantity", true},
		{"add_to_cart", `{"sku":"00743","quantity":3,"cart":"CART"}`, `"total":124.2`, false},
		{"view_cart", `{"cart":"CART"}`, `"quantity":3`, false},
		{"view_cart", `{"cart":"nope"}`, "unknown cart", true},
		{"get_order", `{"order":"ORDER"}`, "unknown order", true},
		{"checkout", `{"cart":"CART"}`, `"order":"ORDER"`, false},
		{"checkout", `{"cart":"CART"}`, "already checked out", true},
		{"get_order", `{"order":"ORDER"}`, `"status":"paid"`, false},
		{"echo", `{"message":"hello"}`, "hello", false},
	} {
		if got, failed := call(c.tool, ids.Replace(c.arguments)); failed != c.fails || !strings.Contains(got, ids.Replace(c.want)) {
			t.Errorf("%s %s: got %s, want %s", c.tool, c.arguments, got, c.want)
		}
	}
}

func readContent(t *testing.T, session *mcp.ClientSession) {
	for _, uri := range []string{"shop://catalog", "shop://products/00742"} {
		if got := must(session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})).Contents[0].Text; !strings.Contains(got, "Blue Kettle") {
			t.Errorf("%s: got %s", uri, got)
		}
	}
	prompt := must(session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "recommend", Arguments: map[string]string{"category": "garden"}}))
	if got := prompt.Messages[0].Content.(*mcp.TextContent).Text; !strings.Contains(got, "Watering Can") {
		t.Errorf("prompt: got %s", got)
	}
	completed := must(session.Complete(t.Context(), &mcp.CompleteParams{
		Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "recommend"}, Argument: mcp.CompleteParamsArgument{Name: "category", Value: "k"},
	}))
	if got := completed.Completion.Values; !slices.Equal(got, []string{"kitchen"}) {
		t.Errorf("completion: got %v", got)
	}
}

func TestEndOfInputEndsASlowCall(t *testing.T) {
	command := stdioDemo(t)
	input, output := must(command.StdinPipe()), must(command.StdoutPipe())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	must(input.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"track_delivery","arguments":{"seconds":600}}}
{"jsonrpc":"2.0","id":3,"method":"ping"}
`)))
	for replies, reply := json.NewDecoder(output), (struct{ ID int }{}); reply.ID != 3; {
		if err := replies.Decode(&reply); err != nil {
			t.Fatal(err)
		}
	}
	input.Close()
	if err := command.Wait(); err != nil {
		t.Error(err)
	}
}

func TestPagesElsewhereAreRefused(t *testing.T) {
	for _, path := range []string{"/mcp", "/sse"} {
		request, reply := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		request.Header.Set("Origin", "https://example.com")
		if Handler().ServeHTTP(reply, request); reply.Code != http.StatusForbidden {
			t.Errorf("%s: got %d", path, reply.Code)
		}
	}
}

func TestShopIsBoundedAndTakesOnePayment(t *testing.T) {
	s := &shop{carts: map[int]*cart{}}
	for range keptCarts + 1 {
		must(s.add("", "00742", 1))
	}
	var payments atomic.Int32
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			if _, err := s.checkout("cart-2"); err == nil {
				payments.Add(1)
			}
		})
	}
	if group.Wait(); payments.Load() != 1 || len(s.carts) != keptCarts {
		t.Errorf("%d payments, %d carts", payments.Load(), len(s.carts))
	}
}

func BenchmarkStartUp(b *testing.B) {
	for b.Loop() {
		newServer()
	}
}
