package wire

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"mcpe2e/engine/result"
)

// openSocket makes the link a WebSocket.
func (l *Link) openSocket() error {
	web, patience := l.endpoint.web, cmp.Or(l.endpoint.server.StartupTimeout, defaultStartupTimeout)
	ctx, stop := context.WithTimeout(l.ctx, patience)
	defer stop()
	options := &websocket.DialOptions{HTTPHeader: web.protected().Header, Subprotocols: []string{"mcp"}}
	options.HTTPClient = &http.Client{Transport: web, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if web.tokens != nil {
		token, err := awaitToken(ctx, time.Now().Add(patience), web.tokens.Token)
		if err != nil {
			return err
		} else if token != nil {
			options.HTTPHeader.Set("Authorization", token.Header)
		}
	}
	socket, _, err := websocket.Dial(ctx, web.home.URL.String(), options) //nolint:bodyclose // Dial sees to it.
	if err != nil {
		return result.Failf(result.KindConnect, "the server opened no WebSocket: %v", err)
	}
	socket.SetReadLimit(int64(l.endpoint.messageLimit()))
	l.socket = socket
	l.read(func() {
		for {
			// The end of the link's context closes the socket.
			_, message, err := socket.Read(l.ctx)
			if err != nil {
				l.end(result.Failf(result.KindSessionLost, "the WebSocket ended: %v", err))
				return
			}
			l.receive(Delivery{Data: message})
		}
	})
	return nil
}
