package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"mcpe2e/engine/mcp/oauth"
	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/httpclient"
)

// closePatience is how long closing waits for the server to agree.
const closePatience = 500 * time.Millisecond

// socketTransport is WebSocket as the SDKs speak it: the subprotocol "mcp", and one message a frame.
type socketTransport struct {
	conn   *connection
	socket atomic.Pointer[websocket.Conn]
}

func (t *socketTransport) start(ctx context.Context, deadline time.Time) error {
	endpoint := t.conn.client.endpoint
	socket, err := endpoint.openSocket(ctx, deadline)
	if err != nil {
		return err
	}
	if t.socket.Store(socket); isClosed(t.conn.over) {
		_ = socket.CloseNow()
	}
	go func() {
		t.conn.lose(endpoint.readSocket(context.Background(), socket, func(message []byte) {
			if message = bytes.TrimSpace(message); len(message) > 0 {
				t.conn.receive(message, nil)
			}
		}))
	}()
	return nil
}

// openSocket connects, with a token if the server takes one, and with another where the server refuses it.
func (e *Endpoint) openSocket(ctx context.Context, deadline time.Time) (_ *websocket.Conn, err error) {
	var token *oauth.Token
	tokens := e.web.tokens
	if tokens != nil {
		if token, err = awaitToken(ctx, deadline, tokens.Token); err != nil {
			return nil, err
		}
	}
	for tries := 0; ; tries++ {
		socket, refusal, err := e.dialSocket(ctx, deadline, token)
		if refusal == nil || tokens == nil || tries == maxNewTokens {
			return socket, err
		}
		var renewalErr error
		if token, renewalErr = e.web.replaceToken(ctx, deadline, token, asFailure(err).Code, refusal); token == nil || renewalErr != nil {
			return nil, cmp.Or(renewalErr, err)
		}
	}
}

// dialSocket returns the headers of a 401 or 403 beside its failure.
func (e *Endpoint) dialSocket(ctx context.Context, deadline time.Time, token *oauth.Token) (_ *websocket.Conn, refusal http.Header, err error) {
	ctx, stop := context.WithDeadline(ctx, deadline)
	defer stop()
	options := &websocket.DialOptions{HTTPClient: httpclient.NoRedirects(e.web), HTTPHeader: e.web.protected().Header, Subprotocols: []string{"mcp"}}
	if token != nil {
		options.HTTPHeader.Set("Authorization", token.Header)
	}
	socket, response, err := websocket.Dial(ctx, e.web.home.URL.String(), options) //nolint:bodyclose // Dial sees to it.
	switch {
	case err == nil:
		token.Accepted()
		socket.SetReadLimit(int64(e.messageLimit()))
		return socket, nil, nil
	case ctx.Err() != nil:
		return nil, nil, errDeadline
	case response == nil:
		return nil, nil, (&webRequest{route: e.web.home}).failure(&http1.DialError{Err: err})
	case response.StatusCode == http.StatusSwitchingProtocols:
		return nil, nil, violation("the server's WebSocket handshake is faulty: %v", err)
	}
	body, _ := io.ReadAll(response.Body) // Dial has read its start already.
	failure := result.Failf(result.KindHTTP, "the server opened no WebSocket: HTTP %s%s", response.Status, prefixed(": ", strings.TrimSpace(quote(body))))
	if failure.Code = response.StatusCode; isRefusal(response.StatusCode) {
		failure.Kind, failure.Hint, refusal = result.KindAuth, e.web.authHint(response.Header.Get("WWW-Authenticate")), response.Header
	}
	return nil, refusal, failure
}

// readSocket passes on each frame, and returns why the session ended. The end of ctx closes the socket.
func (e *Endpoint) readSocket(ctx context.Context, socket *websocket.Conn, receive func(message []byte)) *result.Failure {
	_, message, err := socket.Read(ctx)
	for ; err == nil; _, message, err = socket.Read(ctx) {
		receive(message)
	}
	if errors.Is(err, websocket.ErrMessageTooBig) {
		return e.tooLarge()
	}
	return socketLost(err)
}

func socketLost(err error) *result.Failure {
	return result.Failf(result.KindSessionLost, "the WebSocket ended: %s", quote([]byte(err.Error())))
}

// send does not heed its caller's context, whose end would close the socket for everyone.
func (t *socketTransport) send(_ context.Context, _ *Observer, _ string, message []byte, deadline time.Time) error {
	ctx, stop := context.WithDeadline(context.Background(), deadline)
	defer stop()
	switch err := t.socket.Load().Write(ctx, websocket.MessageText, message); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return errDeadline
	default:
		t.conn.lose(socketLost(err))
		return t.conn.whyEnded()
	}
}

func (t *socketTransport) exchange(ctx context.Context, r *request) error {
	return r.sendAndAwait(ctx, t)
}

func (t *socketTransport) sendRaw(ctx context.Context, text []byte, deadline time.Time) (RawReply, bool, error) {
	return RawReply{}, true, t.send(ctx, nil, "", text, deadline)
}

func (t *socketTransport) close() {
	socket := t.socket.Load()
	if socket == nil {
		return
	}
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_ = socket.Close(websocket.StatusNormalClosure, "") // It gives up by itself, but later.
	}()
	await(closed, closePatience)
}
