package wire_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
)

// callers make the echo call, and report whether its reply came.
var callers = map[string]func(*testing.T, *wire.Endpoint) bool{
	"client": func(t *testing.T, endpoint *wire.Endpoint) bool {
		_, err := endpoint.NewClient(wire.Options{}).CallTool(t.Context(), nil, echoHi)
		return err == nil
	},
	"link": func(t *testing.T, endpoint *wire.Endpoint) bool {
		received := make(chan wire.Delivery, 1)
		link, err := endpoint.OpenLink(func(d wire.Delivery) { received <- d }, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer link.Close()
		for _, message := range []string{
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`,
			`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo"}}`,
		} {
			if _, err := link.Send([]byte(message)); err != nil {
				t.Fatal(err)
			}
			if delivery := <-received; delivery.Broken != nil || delivery.Status != 0 {
				return false
			}
		}
		return true
	},
}

func TestAClientAndALinkResumeAlike(t *testing.T) {
	for name, c := range map[string]struct {
		// streams are what the server sends on the call's response and on each resumption. The last one repeats.
		streams []string
		resumed []string
		replied bool
	}{
		"no event id":     {[]string{": bye\n\n"}, nil, false},
		"new ids":         {[]string{"id: a\n\n", "id: b\n\n", "data: $REPLY\n\n"}, []string{"a", "b"}, true},
		"nothing new":     {[]string{"id: a\n\n", ": bye\n\n"}, []string{"a", "a", "a"}, false},
		"asked to poll":   {[]string{"id: a\nretry: 1\n\n", "\n", "\n", "\n", "\n", "data: $REPLY\n\n"}, []string{"a", "a", "a", "a", "a"}, true},
		"event too large": {[]string{"id: a\n\ndata: " + strings.Repeat("x", 20_000) + "\n\n"}, nil, false},
	} {
		for who, call := range callers {
			t.Run(name+"/"+who, func(t *testing.T) {
				t.Parallel()
				var mu sync.Mutex
				var reply string
				var resumed []string
				stream := func(m *wiretest.Message) {
					mu.Lock()
					defer mu.Unlock()
					switch from := m.R.Header.Get("Last-Event-ID"); {
					case m.R.Method == http.MethodPost:
						reply = m.Envelope(`"result":{"content":[]}`)
					case from == "":
						m.W.WriteHeader(http.StatusMethodNotAllowed)
						return
					default:
						resumed = append(resumed, from)
					}
					m.W.Header().Set("Content-Type", "text/event-stream")
					fmt.Fprint(m.W, strings.ReplaceAll(c.streams[min(len(resumed), len(c.streams)-1)], "$REPLY", reply))
				}
				server := wiretest.Serve(t, wiretest.Behaviour{On: map[string]func(*wiretest.Message){"tools/call": stream, http.MethodGet: stream}}.Handler())
				server.MaxMessageBytes = 10_000
				replied := call(t, newEndpoint(t, server))
				mu.Lock()
				defer mu.Unlock()
				if replied != c.replied || !slices.Equal(resumed, c.resumed) {
					t.Errorf("replied %t after resuming from %q, want %t after %q", replied, resumed, c.replied, c.resumed)
				}
			})
		}
	}
}

func TestALinkDeliversEveryReplyToABatch(t *testing.T) {
	server := wiretest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: {\"id\":1,\"result\":{}}\n\ndata: {\"id\":2,\"result\":{}}\n\n")
	}))
	received := make(chan wire.Delivery, 3)
	link, err := newEndpoint(t, server).OpenLink(func(d wire.Delivery) { received <- d }, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer link.Close()
	if _, err := link.Send([]byte(`[{"id":1,"method":"ping"},{"id":2,"method":"ping"}]`)); err != nil {
		t.Fatal(err)
	}
	if got := string((<-received).Data) + string((<-received).Data); got != `{"id":1,"result":{}}{"id":2,"result":{}}` {
		t.Errorf("got %s", got)
	}
	select {
	case more := <-received:
		t.Errorf("the end of the stream brought %+v", more)
	case <-time.After(200 * time.Millisecond):
	}
}
