package proxy_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/chaos"
	"mcpe2e/engine/mcp/proxy"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
)

const legacy = "2025-11-25"

func TestMain(m *testing.M) {
	wiretest.Init()
	_ = flag.Set("test.parallel", "8") // Most of these tests wait rather than work.
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, server wire.Server, options proxy.Options) *proxy.Proxy {
	p := must(proxy.New(server, options))
	t.Cleanup(p.Close)
	return p
}

func ourClient(t *testing.T, url string, timeout time.Duration) *wire.Client {
	endpoint := must(wire.NewEndpoint(wire.Server{URL: url, Timeout: timeout}))
	t.Cleanup(endpoint.Close)
	return endpoint.NewClient(wire.Options{})
}

// fronts give the official client's way to a proxy.
var fronts = map[string]func(*testing.T, *proxy.Proxy) mcp.Transport{
	"http": func(_ *testing.T, p *proxy.Proxy) mcp.Transport {
		return &mcp.StreamableClientTransport{Endpoint: must(p.ListenPrivately())}
	},
	"stdio": func(t *testing.T, p *proxy.Proxy) mcp.Transport {
		fromClient, toProxy := io.Pipe()
		fromProxy, toClient := io.Pipe()
		go func() { toClient.CloseWithError(p.ServeStdio(t.Context(), fromClient, toClient)) }()
		return &mcp.IOTransport{Reader: fromProxy, Writer: toProxy}
	},
}

func connect(t *testing.T, transport mcp.Transport, options *mcp.ClientOptions) *mcp.ClientSession {
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options).Connect(t.Context(), transport, nil))
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func callText(t *testing.T, session *mcp.ClientSession, params *mcp.CallToolParams) string {
	return must(session.CallTool(t.Context(), params)).Content[0].(*mcp.TextContent).Text
}

func TestOfficialClientReachesEveryKindOfServer(t *testing.T) {
	backs := [][2]string{{wiretest.Stdio, legacy}, {wiretest.Stdio, wiretest.Modern}, {wiretest.HTTP, legacy}, {wiretest.HTTP, wiretest.Modern}, {wiretest.SSE, "2024-11-05"}}
	for name, front := range fronts {
		for _, back := range backs {
			t.Run(fmt.Sprint(name, " to ", back), func(t *testing.T) {
				t.Parallel()
				progress, changed := make(chan any, 3), make(chan bool, 9)
				session := connect(t, front(t, start(t, wiretest.StartSDK(t, back[0], back[1]), proxy.Options{})), &mcp.ClientOptions{
					ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params.ProgressToken },
					ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { changed <- true },
				})
				if got := session.InitializeResult().ProtocolVersion; got != back[1] {
					t.Errorf("revision %s", got)
				}
				for _, err := range session.Tools(t.Context(), nil) {
					must(0, err)
				}
				if got := callText(t, session, &mcp.CallToolParams{Name: "route", Arguments: map[string]any{"region": "é"}}); got != "routed" {
					t.Errorf("route gave %q", got)
				}
				callText(t, session, &mcp.CallToolParams{Name: "work", Meta: mcp.Meta{"progressToken": "mine"}})
				for range 3 {
					if token := <-progress; token != "mine" {
						t.Errorf("progress for %v", token)
					}
				}
				for len(changed) == 0 { // A subscription may not be in place at once.
					callText(t, session, &mcp.CallToolParams{Name: "grow"})
					time.Sleep(50 * time.Millisecond)
				}
			})
		}
	}
}

func TestServersRequestsReachTheClient(t *testing.T) {
	server := wiretest.NewSDKServer(legacy)
	mcp.AddTool(server, &mcp.Tool{Name: "ask"}, func(ctx context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		answer, err := r.Session.Elicit(ctx, &mcp.ElicitParams{Message: "Sure?"})
		if err != nil {
			return nil, nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer.Action}}}, nil, nil
	})
	find := func(*http.Request) *mcp.Server { return server }
	for name, front := range fronts {
		for _, handler := range []http.Handler{mcp.NewStreamableHTTPHandler(find, nil), mcp.NewSSEHandler(find, nil)} {
			t.Run(fmt.Sprintf("%s to %T", name, handler), func(t *testing.T) {
				session := connect(t, front(t, start(t, wiretest.Serve(t, handler), proxy.Options{})), &mcp.ClientOptions{
					ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
						return &mcp.ElicitResult{Action: "decline"}, nil
					},
				})
				if got := callText(t, session, &mcp.CallToolParams{Name: "ask"}); got != "decline" {
					t.Errorf("got %q", got)
				}
			})
		}
	}
}

func echo(text string) wire.ToolCall {
	return wire.ToolCall{Name: "echo", Arguments: fmt.Appendf(nil, `{"text":%q}`, text)}
}

func TestClientsWithEqualIDsShareAStatelessProcess(t *testing.T) {
	url := must(start(t, wiretest.StartSDK(t, wiretest.Stdio, wiretest.Modern), proxy.Options{}).ListenPrivately())
	var users sync.WaitGroup
	for user := range 8 {
		client := ourClient(t, url, 0)
		users.Go(func() {
			for i := range 20 {
				want := fmt.Sprint(user, "/", i)
				if reply, err := client.CallTool(t.Context(), nil, echo(want)); gjson.GetBytes(reply.Result, "content.0.text").Str != want {
					t.Errorf("sent %s, got %s, %v", want, reply.Result, err)
				}
			}
		})
	}
	users.Wait()
}

func TestNoBrokenServerPassesThroughTheProxy(t *testing.T) {
	for _, fault := range wiretest.Faults() {
		if fault.Kind == "" || fault.MaxMessageBytes > 0 || fault.Transport == wiretest.SSE {
			continue
		}
		t.Run(fault.Name, func(t *testing.T) {
			t.Parallel()
			endpoint := must(wire.NewEndpoint(wire.Server{
				URL: must(start(t, fault.Start(t), proxy.Options{}).ListenPrivately()), Timeout: 300 * time.Millisecond, StartupTimeout: time.Second,
			}))
			defer endpoint.Close()
			if reply, err := endpoint.NewClient(wire.Options{}).CallTool(t.Context(), nil, echo("hi")); err == nil && reply.Error == nil {
				t.Errorf("passed with %s", reply.Result)
			}
		})
	}
}

func TestEachFaultFailsTheCallThatReachedTheServer(t *testing.T) {
	for kind, plan := range map[result.Kind]chaos.Plan{
		result.KindTimeout: {Drop: 1}, result.KindConnect: {Cut: 1}, result.KindProtocol: {Malformed: 1},
	} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			var mu sync.Mutex
			var entries []proxy.Entry
			observe := func(entry proxy.Entry) {
				mu.Lock()
				defer mu.Unlock()
				entries = append(entries, entry)
			}
			p := start(t, wiretest.StartSDK(t, wiretest.HTTP, legacy), proxy.Options{Chaos: must(chaos.New(plan)), Observe: observe})
			client, calls := ourClient(t, must(p.ListenPrivately()), 0), 12
			call := echo("hi")
			if kind == result.KindTimeout {
				calls, call.Timeout = 1, time.Second
			}
			for range calls {
				if _, err := client.CallTool(t.Context(), nil, call); err == nil || result.AsFailure(err, "").Kind != kind {
					t.Fatalf("got %#v", err)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			seen := slices.DeleteFunc(proxy.Calls(entries), func(c proxy.Call) bool { return c.Name != "echo" || c.Fault == "" || c.Result == nil })
			if len(seen) != calls {
				t.Errorf("%d spoilt replies, want %d", len(seen), calls)
			}
		})
	}
}

func TestHTTPRules(t *testing.T) {
	var reached atomic.Int64
	url := must(start(t, wiretest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reached.Add(1)
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
	})), proxy.Options{}).ListenPrivately())
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`
	for _, c := range []struct {
		header, value, body string
		status              int
	}{
		{"Origin", "https://evil.example", initialize, 403},
		{"Origin", "null", initialize, 403},
		{"Mcp-Session-Id", "unknown", initialize, 404},
		{"Accept", "*/*", `{"jsonrpc"`, 400},
		{"Accept", "*/*", `{"jsonrpc":"2.0","id":1,"method":"ping"}`, 400},
		{"Origin", "http://localhost:6274", initialize, 429},
	} {
		request := must(http.NewRequest(http.MethodPost, url, strings.NewReader(c.body)))
		request.Header.Set(c.header, c.value)
		response, err := http.DefaultClient.Do(request)
		must(0, err)
		response.Body.Close()
		if passedOn := c.status == 429; response.StatusCode != c.status || passedOn != (reached.Load() > 0) || passedOn != (response.Header.Get("Retry-After") == "7") {
			t.Errorf("%v: got %d %v, and the server was reached %d times", c, response.StatusCode, response.Header, reached.Load())
		}
	}
}

func TestRecordingIsMaskedAndReadBack(t *testing.T) {
	var file bytes.Buffer
	masker := new(result.Masker)
	masker.Add("hunter2secret")
	p := start(t, wiretest.StartSDK(t, wiretest.Stdio, legacy), proxy.Options{Observe: proxy.NewRecorder(&file, "server --key hunter2secret", masker).Add})
	must(ourClient(t, must(p.ListenPrivately()), 0).CallTool(t.Context(), nil, echo("a hunter2secret")))
	p.Close()
	if strings.Contains(file.String(), "hunter2") {
		t.Errorf("the secret is in %s", &file)
	}
	for _, content := range []string{file.String(), "\uFEFF\n" + strings.ReplaceAll(file.String(), "\n", "\r\n\r\n")} {
		calls := proxy.Calls(must(proxy.ReadRecording("r", []byte(content))).Entries)
		if last := calls[len(calls)-1]; last.Name != "echo" || string(last.Arguments) != `{"text":"a ***"}` || !bytes.Contains(last.Result, []byte(`"a ***"`)) {
			t.Errorf("the last call is %s %s, which gave %s", last.Name, last.Arguments, last.Result)
		}
	}
	for content, want := range map[string]string{"": "not a recording", "{}": "not a recording", `{"mcpe2e_recording":2}`: "format 2", "{\"mcpe2e_recording\":1}\n{\"ti": "r:2:"} {
		if _, err := proxy.ReadRecording("r", []byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
