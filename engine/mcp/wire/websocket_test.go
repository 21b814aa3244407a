package wire_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpe2e/engine/mcp/oauth/oauthtest"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

func onSocket(serve func(context.Context, *websocket.Conn)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"mcp"}}); err == nil {
			defer func() { _ = socket.CloseNow() }()
			serve(r.Context(), socket)
		}
	}
}

// sdkOnSocket relays frames to an official server.
func sdkOnSocket(revision string) http.HandlerFunc {
	return onSocket(func(ctx context.Context, socket *websocket.Conn) {
		stream := websocket.NetConn(ctx, socket, websocket.MessageText)
		input, feed := io.Pipe()
		go func() {
			defer feed.Close()
			for socket.Subprotocol() == "mcp" {
				_, message, err := socket.Read(ctx)
				if err != nil {
					return
				}
				_, _ = feed.Write(append(message, '\n'))
			}
		}()
		_ = wiretest.NewSDKServer(revision).Run(ctx, &mcp.IOTransport{Reader: input, Writer: stream})
	})
}

func socketURL(server wire.Server) wire.Server {
	server.URL = strings.Replace(server.URL, "http", "ws", 1)
	return server
}

func TestWebSocket(t *testing.T) {
	for _, revision := range []string{"2025-06-18", wiretest.Modern} {
		named := wiretest.Serve(t, sdkOnSocket(revision))
		named.Transport = "ws"
		protected := socketURL(behind(oauthtest.Protect(t, sdkOnSocket(revision), 3600).URL, credentials, host.AllowAll))
		for _, server := range []wire.Server{named, protected} {
			client, observer := newClient(t, server), newRecord()
			if reply := mustCall(t, client, &observer.Observer, wire.ToolCall{Name: "work"}); reply.Text() != "done" || len(reply.Progress) != 3 {
				t.Errorf("got %s with progress %s", reply.Result, reply.Progress)
			}
			if session, _ := client.Connect(t.Context(), nil); session.Transport != "ws" || session.Protocol != revision || observer.warned() != "" {
				t.Errorf("got %s at %s, with warnings %q", session.Transport, session.Protocol, observer.warned())
			}
		}
	}
}

func TestWebSocketFailures(t *testing.T) {
	failure := func(handler http.Handler) error {
		server := socketURL(wiretest.Serve(t, handler))
		server.MaxMessageBytes = 1000
		return callError(t, newClient(t, server), echoHi)
	}
	wantFailure(t, failure(http.NotFoundHandler()), result.KindHTTP, "opened no WebSocket: HTTP 404")
	wantFailure(t, failure(onSocket(func(ctx context.Context, socket *websocket.Conn) {
		_, _, _ = socket.Read(ctx)
		_ = socket.Close(websocket.StatusGoingAway, "restarting")
	})), result.KindSessionLost, "restarting")
	wantFailure(t, failure(onSocket(func(ctx context.Context, socket *websocket.Conn) {
		_, _, _ = socket.Read(ctx)
		_ = socket.Write(ctx, websocket.MessageText, make([]byte, 2000))
		_, _, _ = socket.Read(ctx)
	})), result.KindTooLarge, "1000 bytes")
	wantFailure(t, callError(t, newClient(t, socketURL(wire.Server{URL: protect(t, 1).URL})), echoHi), result.KindAuth, "HTTP 401")
}
