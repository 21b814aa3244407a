package wire

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/mcp/wire/sse"
	"mcpe2e/engine/result"
)

// endpointPatience is how long an open stream may take to name where to POST.
const endpointPatience = 5 * time.Second

// sseTransport is the older HTTP+SSE: all that the server says comes on one GET stream,
// whose first event names where to POST.
type sseTransport struct {
	conn  *connection
	web   *web
	pool  http1.Pool
	inbox *http1.Route
	named atomic.Bool // the server has sent an endpoint event
}

func newSSETransport(conn *connection) *sseTransport {
	return &sseTransport{conn: conn, web: conn.client.endpoint.web}
}

func (t *sseTransport) start(ctx context.Context, deadline time.Time) error {
	// The stream outlives the handshake, so only closing the pool ends it.
	opened := make(chan error, 1)
	go t.stream(opened)
	select {
	case err := <-opened:
		return err
	case <-time.After(time.Until(deadline)):
		return errDeadline
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *sseTransport) stream(opened chan<- error) {
	get := webRequest{verb: http.MethodGet, route: t.web.home}
	response, err := t.web.do(context.Background(), &t.pool, &get)
	if err != nil {
		opened <- err
		return
	}
	defer response.Close()
	switch {
	case !succeeded(response):
		opened <- get.statusFailure(t.conn, response, get.errorBody(response))
		return
	case !isEventStream(response):
		opened <- violation("the server opened no event stream: %s", describeResponse(response, get.errorBody(response)))
		return
	}
	endpoint := t.conn.client.endpoint
	events := sse.NewReader(response, endpoint.messageLimit(), sse.Position{})
	defer events.Release()
	// A Streamable HTTP server opens a stream too, but never names an endpoint on it.
	response.SetDeadline(time.Now().Add(endpointPatience))
	err = t.readInbox(events, get.route)
	response.SetDeadline(time.Time{})
	for opened <- err; err == nil; {
		var event sse.Event
		if event, err = events.Next(); err == nil {
			t.conn.receiveEvent(event, nil)
		} else if errors.Is(err, sse.ErrTooLarge) {
			t.conn.end(endpoint.tooLarge())
		} else {
			t.conn.end(result.Failf(result.KindSessionLost, "the server ended the session's event stream%s", prefixed("; ", t.conn.lastOddity())))
		}
	}
}

func (t *sseTransport) readInbox(events *sse.Reader, from *http1.Route) error {
	for {
		event, err := events.Next()
		if err != nil {
			return violation("the server's event stream sent no endpoint event").WithHint(`if the server speaks Streamable HTTP, use transport "http"`)
		}
		if string(event.Name) != "endpoint" {
			continue
		}
		t.named.Store(true)
		to, err := from.URL.Parse(string(event.Data))
		if err != nil || http1.Origin(to) != from.Origin {
			return violation("the server's endpoint event names %q, which is not on its own origin %s", quote(event.Data), from.Origin)
		}
		t.inbox, err = t.web.route(to)
		return err
	}
}

func (t *sseTransport) newPost(message []byte, deadline time.Time) webRequest {
	// The session is in the URL. An empty one here sends no header, but makes a 404 mean that it is lost.
	return webRequest{verb: http.MethodPost, route: t.inbox, body: message, deadline: deadline, revision: t.conn.revision(), session: &webSession{}}
}

func (t *sseTransport) exchange(ctx context.Context, r *request) error {
	if err := t.send(ctx, r.observer, "", r.message, r.deadline); err != nil {
		return err
	}
	return r.await(ctx)
}

func (t *sseTransport) send(ctx context.Context, _ *Observer, _ string, message []byte, deadline time.Time) error {
	post := t.newPost(message, deadline)
	response, err := t.web.do(ctx, &t.pool, &post)
	if err != nil {
		return err
	}
	defer response.Close()
	if !succeeded(response) {
		return post.statusFailure(t.conn, response, post.errorBody(response))
	}
	return nil
}

func (t *sseTransport) sendRaw(ctx context.Context, text []byte, deadline time.Time) (RawReply, bool, error) {
	post := t.newPost(text, deadline)
	response, err := t.web.do(ctx, &t.pool, &post)
	if err != nil {
		return RawReply{}, false, err
	}
	defer response.Close()
	reply := RawReply{Status: response.Status, Header: response.Header()}
	if !succeeded(response) {
		reply.Body = post.errorBody(response)
	}
	return reply, succeeded(response), nil
}

func (t *sseTransport) listen() {}

func (t *sseTransport) diagnose(*result.Failure) {}

func (t *sseTransport) close() { t.pool.Close() }
