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

var errNoInbox = violation("the server's event stream sent no endpoint event").WithHint(`if the server uses Streamable HTTP, use transport "http"`)

// sseTransport is the older HTTP+SSE: all that the server says comes on one GET stream,
// whose first event names where to POST.
type sseTransport struct {
	webClient
	conn  *connection
	inbox *http1.Route
	named atomic.Bool // the server has sent an endpoint event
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
	get := webRequest{verb: http.MethodGet, route: t.endpoint.web.home}
	response, err := t.do(context.Background(), &get)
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
	events := sse.NewReader(response, t.endpoint.messageLimit(), sse.Position{})
	defer events.Release()
	t.inbox, err = t.readInbox(response, events, get.route)
	t.named.Store(!errors.Is(err, errNoInbox))
	if opened <- err; err == nil {
		t.conn.lose(t.readOldStream(events, func(event sse.Event) { t.conn.receiveEvent(event, nil) }))
	}
}

// readInbox waits for the event that names where to POST.
func (c *webClient) readInbox(response *http1.Response, events *sse.Reader, from *http1.Route) (*http1.Route, error) {
	// A Streamable HTTP server opens a stream too, but never names an endpoint on it.
	response.SetDeadline(time.Now().Add(endpointPatience))
	defer response.SetDeadline(time.Time{})
	for event, err := events.Next(); err == nil; event, err = events.Next() {
		if string(event.Name) != "endpoint" {
			continue
		}
		to, err := from.URL.Parse(string(event.Data))
		if err != nil || http1.Origin(to) != from.Origin {
			return nil, violation("the server's endpoint event names %q, which is not on its own origin %s", quote(event.Data), from.Origin)
		}
		return c.endpoint.web.route(to)
	}
	return nil, errNoInbox
}

// readOldStream passes on the events after the first, and returns why the session ended.
func (c *webClient) readOldStream(events *sse.Reader, receive func(sse.Event)) *result.Failure {
	if errors.Is(events.Each(receive), sse.ErrTooLarge) {
		return c.endpoint.tooLarge()
	}
	return result.Failf(result.KindSessionLost, "the server ended the session's event stream")
}

func (t *sseTransport) newPost(message []byte, deadline time.Time) webRequest {
	// The session is in the URL. An empty one here sends no header, but makes a 404 mean that it is lost.
	return webRequest{verb: http.MethodPost, route: t.inbox, body: message, deadline: deadline, revision: t.revision(), session: &webSession{}}
}

func (t *sseTransport) exchange(ctx context.Context, r *request) error { return r.sendAndAwait(ctx, t) }

func (t *sseTransport) send(ctx context.Context, _ *Observer, _ string, message []byte, deadline time.Time) error {
	post := t.newPost(message, deadline)
	response, err := t.do(ctx, &post)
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
	response, err := t.do(ctx, &post)
	if err != nil {
		return RawReply{}, false, err
	}
	defer response.Close()
	reply := RawReply{Status: response.Status, Header: t.cookies.exposedHeader(response)}
	if !succeeded(response) {
		reply.Body = post.errorBody(response)
	}
	return reply, succeeded(response), nil
}

func (t *sseTransport) close() { t.pool.Close() }
