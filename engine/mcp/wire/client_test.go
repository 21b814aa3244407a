package wire_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
)

var transports = []string{wiretest.Stdio, wiretest.HTTP, wiretest.SSE}

func TestConcurrentCallersGetTheirOwnAnswers(t *testing.T) {
	for _, transport := range transports {
		client, heard := newClient(t, wiretest.Named(transport+"/correct").Start(t)), newRecord()
		var users sync.WaitGroup
		for user := range 16 {
			users.Go(func() {
				for n := range 30 {
					text := fmt.Sprint(user, "-", n)
					reply, err := client.CallTool(t.Context(), &heard.Observer, wire.ToolCall{Name: "echo", Arguments: fmt.Appendf(nil, `{"text":%q}`, text)})
					if reply.Text() != text {
						t.Errorf("%s: got %q, %v; want %q", transport, reply.Text(), err, text)
					}
				}
			})
		}
		users.Wait()
		if lists := heard.count("tools/list"); lists != 1 {
			t.Errorf("%s: listed %d times", transport, lists)
		}
		_ = client.Close()
		wantFailure(t, callError(t, client, echoHi), result.KindScript, "closed")
	}
}

func TestLoadClientsShareOneListAndCloseTheirSessions(t *testing.T) {
	var opened, closed, listened atomic.Int64
	endpoint := newEndpoint(t, serve(t, handlers{
		"initialize": func(m *wiretest.Message) {
			m.W.Header().Set("Mcp-Session-Id", fmt.Sprint(opened.Add(1)))
			m.Answer()
		},
		http.MethodDelete: func(*wiretest.Message) { closed.Add(1) },
		http.MethodGet:    func(*wiretest.Message) { listened.Add(1) },
	}))
	heard := newRecord()
	var users sync.WaitGroup
	for range 5 {
		users.Go(func() {
			client := endpoint.NewClient(wire.Options{Load: true, LoadOptions: wire.LoadOptions{NoListen: true}})
			if reply, err := client.CallTool(t.Context(), &heard.Observer, echoHi); reply.Text() != "hi" {
				t.Errorf("got %q, %v", reply.Text(), err)
			}
			_, _ = client.Close(), client.Close()
		})
	}
	users.Wait()
	if got := fmt.Sprint(opened.Load(), closed.Load(), listened.Load(), heard.count("tools/list"), heard.count("server/discover")); got != "5 5 0 1 1" {
		t.Errorf("sessions opened and closed, streams, lists and probes: %s", got)
	}
}

func TestALostSessionFailsOneCallWhichIsNotSentAgain(t *testing.T) {
	var sessions, calls atomic.Int64
	client := newClient(t, serve(t, handlers{
		"initialize": func(m *wiretest.Message) {
			m.W.Header().Set("Mcp-Session-Id", fmt.Sprint(sessions.Add(1)))
			m.Answer()
		},
		"tools/call": func(m *wiretest.Message) {
			if calls.Add(1); m.R.Header.Get("Mcp-Session-Id") != "2" {
				m.W.WriteHeader(http.StatusNotFound)
				return
			}
			m.Answer()
		},
	}))
	failure := wantFailure(t, callError(t, client, echoHi), result.KindSessionLost, "404")
	mustCall(t, client, nil, echoHi)
	if calls.Load() != 2 || failure.Call.Arguments != `{"text":"hi"}` {
		t.Errorf("%d calls were sent; the failure concerns %+v", calls.Load(), failure.Call)
	}
}

func TestACrashBetweenCallsFailsTheNextOne(t *testing.T) {
	endpoint := newEndpoint(t, wiretest.Named("stdio/exits-mid-call").Start(t))
	client := endpoint.NewClient(wire.Options{})
	if err := client.Notify(t.Context(), nil, "tools/call", nil); err != nil {
		t.Fatal(err)
	}
	time.Sleep(200 * time.Millisecond) // Mostly it has died by now; the verdict is the same if not.
	_, err := client.List(t.Context(), nil, wire.Tools)
	wantFailure(t, err, result.KindServerExited, "exited with code 1")
	if tools, err := client.List(t.Context(), nil, wire.Tools); len(tools) != 1 {
		t.Errorf("after the crash: %s, %v", tools, err)
	}
}

func TestAnEndedContextCancelsOnTheWire(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	heard := make(chan string, 2)
	client := newClient(t, serve(t, handlers{
		"tools/call": func(m *wiretest.Message) {
			heard <- string(m.ID)
			cancel(result.Failf(result.KindTimeout, "the test ran out of time"))
			m.Hang()
		},
		"notifications/cancelled": func(m *wiretest.Message) { heard <- string(m.Params) },
	}))
	reply, err := client.CallTool(ctx, nil, echoHi)
	wantFailure(t, err, result.KindTimeout, "the test ran out of time")
	if id, params := <-heard, <-heard; !strings.Contains(params, `"requestId":`+id) || reply.Duration == 0 {
		t.Errorf("call %s was cancelled with %s after %v", id, params, reply.Duration)
	}
}

func TestAServerThatStopsReadingBlocksNoCaller(t *testing.T) {
	t.Parallel()
	client := newClient(t, wiretest.Named("stdio/stops-reading").Start(t))
	large := wire.ToolCall{Name: "echo", Arguments: fmt.Appendf(nil, `{"text":%q}`, strings.Repeat("x", 1<<20))}
	wantFailure(t, callError(t, client, large), result.KindTimeout, "stopped reading its stdin")
}

func TestSendRaw(t *testing.T) {
	for _, transport := range transports {
		client := newClient(t, wiretest.Named(transport+"/correct").Start(t))
		for text, want := range map[string]string{`{broken`: "-32700", `{"jsonrpc":"2.0","id":1,"method":"nope"}`: "-32601"} {
			if reply, err := client.SendRaw(t.Context(), nil, []byte(text), 0); !strings.Contains(string(reply.Body), want) {
				t.Errorf("%s: %s gave %s, %v", transport, text, reply.Body, err)
			}
		}
		if reply, err := client.SendRaw(t.Context(), nil, []byte(`{"jsonrpc":"2.0","method":"nope"}`), 50*time.Millisecond); reply.Body != nil || err != nil {
			t.Errorf("%s: a notification gave %s, %v", transport, reply.Body, err)
		}
		mustCall(t, client, nil, echoHi)
	}
}

func TestNotificationsAreBoundedAndWaitedForOnce(t *testing.T) {
	client := newClient(t, serve(t, handlers{"tools/call": func(m *wiretest.Message) {
		for n := range 1002 {
			m.Send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"tick","params":{"n":%d}}`, n))
		}
		m.Answer()
	}}))
	mustCall(t, client, nil, echoHi)
	for _, want := range []string{`{"n":2}`, `{"n":3}`} {
		if got, err := client.WaitFor(t.Context(), nil, "tick", 0); string(got.Params) != want {
			t.Errorf("got %s, %v; want %s", got.Params, err, want)
		}
	}
	if kept := len(client.Notifications()); kept != 1000 {
		t.Errorf("kept %d", kept)
	}
	client.ForgetNotifications()
	_, err := client.WaitFor(t.Context(), nil, "tick", time.Millisecond)
	wantFailure(t, err, result.KindTimeout, "tick")
}

func TestAChangedListBringsItsSchema(t *testing.T) {
	var changed atomic.Bool
	client := newClient(t, serve(t, handlers{
		"tools/list": func(m *wiretest.Message) {
			if changed.Load() {
				m.Reply = m.Envelope(`"result":{"tools":[{"name":"echo","outputSchema":{"type":"object"}}]}`)
			}
			m.Answer()
		},
		"tools/call": func(m *wiretest.Message) {
			changed.Store(true)
			m.Send(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
			m.Answer()
		},
	}))
	mustCall(t, client, nil, echoHi)
	wantFailure(t, callError(t, client, echoHi), result.KindOutputSchema, "structuredContent")
	mustCall(t, client, nil, wire.ToolCall{Name: "echo", SkipOutputSchema: true})
	_, err := client.Tool(t.Context(), nil, "ecko")
	if hint := wantFailure(t, err, result.KindAssertion, "ecko").Hint; !strings.Contains(hint, "echo") {
		t.Errorf("hint %q", hint)
	}
}

func TestModernRefusalsAreRetriedOnce(t *testing.T) {
	var probes, lists atomic.Int64
	refuse := func(m *wiretest.Message, members string) {
		m.Respond(http.StatusBadRequest, "application/json", m.Envelope(`"error":{"message":"no",`+members+`}`))
	}
	bent := wiretest.Behaviour{Revision: wiretest.Modern, On: handlers{
		"server/discover": func(m *wiretest.Message) {
			if probes.Add(1) == 1 {
				refuse(m, `"code":-32022,"data":{"supported":["2026-07-28"]}`)
				return
			}
			m.Answer()
		},
		"tools/list": func(m *wiretest.Message) {
			if lists.Add(1) > 1 {
				m.Reply = strings.Replace(m.Reply, `"type":"string"`, `"type":"string","x-mcp-header":"Text"`, 1)
			}
			m.Answer()
		},
		"tools/call": func(m *wiretest.Message) {
			if m.R.Header.Get("Mcp-Param-Text") != "hi" {
				refuse(m, `"code":-32020`)
				return
			}
			m.Answer()
		},
	}}
	mustCall(t, newClient(t, wiretest.Serve(t, bent.Handler())), nil, echoHi)
}

func TestResultsOfOtherMethodsNeedTheirShape(t *testing.T) {
	for method, outcome := range map[string]string{
		"resources/read":      `{"contents":[{"uri":"a:b"}]}`,
		"prompts/get":         `{"messages":[{"role":"user","content":"hi"}]}`,
		"completion/complete": `{"values":[]}`,
	} {
		client := newClient(t, wiretest.Serve(t, wiretest.Behaviour{Results: map[string]string{method: outcome}}.Handler()))
		_, err := client.Request(t.Context(), nil, method, []byte(`{}`), 0)
		wantFailure(t, err, result.KindProtocol, "")
	}
}

func TestValidate(t *testing.T) {
	const url = "http://localhost/mcp"
	for mention, server := range map[string]wire.Server{
		"either":       {},
		"not an http":  {URL: "localhost:3000"},
		"99999":        {URL: "http://localhost:99999"},
		"transport":    {URL: url, Transport: "htp"},
		"does not fit": {Command: "node", Transport: "sse"},
		"revision":     {URL: url, Protocol: "2025"},
		"header name":  {URL: url, Headers: map[string]string{"a b": "c"}},
		"line break":   {URL: url, Headers: map[string]string{"A": "b\r\nC: d"}},
		"PEM":          {URL: url, TLS: wire.TLS{CA: []byte("ca.pem")}},
		"proxy":        {URL: url, Proxy: "ftp://localhost"},
		"environment":  {Command: "node", Env: map[string]string{"A=B": ""}},
	} {
		wantFailure(t, server.Validate(), result.KindConfig, mention)
	}
}
