package main

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/system/sandbox"
)

// withListener gives archives the condition [sandbox], a web server of their own at $LISTENER, and
//
//	reached [TEXT]   something has connected to it, and the last body holds TEXT; "!" negates it
func withListener(params *testscript.Params) {
	type listener struct {
		connections atomic.Int64
		lastBody    atomic.Value
	}
	params.Condition = func(string) (bool, error) { return sandbox.Options{}.Available() == nil, nil }
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		l := &listener{}
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			l.lastBody.Store(string(body))
		}))
		server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew {
				l.connections.Add(1)
			}
		}
		server.Start()
		env.Defer(server.Close)
		env.Values["listener"] = l
		env.Setenv("LISTENER", server.URL)
		return setup(env)
	}
	params.Cmds["reached"] = func(ts *testscript.TestScript, negated bool, args []string) {
		l := ts.Value("listener").(*listener)
		body, _ := l.lastBody.Load().(string)
		if n := l.connections.Load(); (n > 0 && strings.Contains(body, strings.Join(args, " "))) == negated {
			ts.Fatalf("the listener had %d connections, and last the body %q", n, body)
		}
	}
}

// socketServer serves an official SDK server over WebSocket, at /ws of the port in its argument, to clients with its $KEY.
func socketServer() {
	mux := http.NewServeMux()
	mux.HandleFunc("/ws", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != os.Getenv("KEY") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"mcp"}}); err == nil {
			stream := websocket.NetConn(r.Context(), socket, websocket.MessageText)
			_ = wiretest.NewSDKServer("2025-06-18").Run(r.Context(), &mcp.IOTransport{Reader: stream, Writer: stream})
		}
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], mux))
}

func TestSandbox(t *testing.T) { runArchives(t, "sandbox", withListener) }

func TestCompat(t *testing.T) { runArchives(t, "compat", withListener) }
