package wire

import (
	"bytes"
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
)

// closePatience is how long closing waits for the server to agree.
const closePatience = 500 * time.Millisecond

// socketTransport is WebSocket as the SDKs speak it: the subprotocol "mcp", and one message a frame.
type socketTransport struct {
	conn   *connection
	web    *web
	socket atomic.Pointer[websocket.Conn]
}

func newSocketTransport(conn *connection) *socketTransport {
	return &socketTransport{conn: conn, web: conn.client.endpoint.web}
}

func (t *socketTransport) start(ctx context.Context, deadline time.Time) (err error) {
	var token *oauth.Token
	tokens := t.web.tokens
	if tokens != nil {
		if token, err = awaitToken(ctx, deadline, tokens.Token); err != nil {
			return err
		}
	}
	for tries := 0; ; tries++ {
		refusal, err := t.dial(ctx, deadline, token)
		if refusal == nil {
			return err
		}
		if tokens == nil || tries == maxNewTokens {
			return err
		}
		var renewalErr error
		if token, renewalErr = t.web.replaceToken(ctx, deadline, token, asFailure(err).Code, refusal); renewalErr != nil {
			return renewalErr
		} else if token == nil {
			return err
		}
	}
}

// dial gives the headers of a 401 or 403 beside its failure.
func (t *socketTransport) dial(ctx context.Context, deadline time.Time, token *oauth.Token) (refusal http.Header, err error) {
	ctx, stop := context.WithDeadline(ctx, deadline)
	defer stop()
	header := t.web.protected().Header
	if token != nil {
		header.Set("Authorization", token.Header)
	}
	client := &http.Client{Transport: t.web, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	socket, response, err := websocket.Dial(ctx, t.web.home.URL.String(), &websocket.DialOptions{HTTPClient: client, HTTPHeader: header, Subprotocols: []string{"mcp"}}) //nolint:bodyclose // Dial sees to it.
	switch {
	case err == nil:
		token.Accepted()
		socket.SetReadLimit(int64(t.conn.client.endpoint.messageLimit()))
		if t.socket.Store(socket); isClosed(t.conn.over) {
			_ = socket.CloseNow()
		}
		go t.read(socket)
		return nil, nil
	case ctx.Err() != nil:
		return nil, errDeadline
	case response == nil:
		return nil, (&webRequest{route: t.web.home}).failure(&http1.DialError{Err: err})
	case response.StatusCode == http.StatusSwitchingProtocols:
		return nil, violation("the server's WebSocket handshake is faulty: %v", err)
	}
	body, _ := io.ReadAll(response.Body) // Dial has read its start already.
	failure := result.Failf(result.KindHTTP, "the server opened no WebSocket: HTTP %s%s", response.Status, prefixed(": ", strings.TrimSpace(quote(body))))
	if failure.Code = response.StatusCode; isRefusal(response.StatusCode) {
		failure.Kind, failure.Hint, refusal = result.KindAuth, t.web.authHint(response.Header.Get("WWW-Authenticate")), response.Header
	}
	return refusal, failure
}

func (t *socketTransport) read(socket *websocket.Conn) {
	for {
		_, message, err := socket.Read(context.Background())
		switch {
		case errors.Is(err, websocket.ErrMessageTooBig):
			t.conn.end(t.conn.client.endpoint.tooLarge())
			return
		case err != nil:
			t.conn.end(t.lost(err))
			return
		}
		if message = bytes.TrimSpace(message); len(message) > 0 {
			t.conn.receive(message, nil)
		}
	}
}

func (t *socketTransport) lost(err error) *result.Failure {
	return result.Failf(result.KindSessionLost, "the WebSocket ended: %s%s", quote([]byte(err.Error())), prefixed("; ", t.conn.lastOddity()))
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
		t.conn.end(t.lost(err))
		return t.conn.whyEnded()
	}
}

func (t *socketTransport) exchange(ctx context.Context, r *request) error {
	if err := t.send(ctx, r.observer, "", r.message, r.deadline); err != nil {
		return err
	}
	return r.await(ctx)
}

func (t *socketTransport) sendRaw(ctx context.Context, text []byte, deadline time.Time) (RawReply, bool, error) {
	return RawReply{}, true, t.send(ctx, nil, "", text, deadline)
}

func (t *socketTransport) listen() {}

func (t *socketTransport) diagnose(*result.Failure) {}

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
