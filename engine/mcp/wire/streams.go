package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/mcp/wire/sse"
	"mcpe2e/engine/result"
)

// readEvents passes on a stream's messages until it ends or its owner is settled.
func (t *streamableTransport) readEvents(events *sse.Reader, owner *request) error {
	for !owner.settled.Load() {
		event, err := events.Next()
		switch {
		case err == nil && string(event.Name) == "endpoint" && owner.method == methodInitialize:
			return &result.Failure{Kind: result.KindHTTP, Code: http.StatusMethodNotAllowed, Message: "the server speaks the older sse transport"}
		case err == nil:
			t.conn.receiveEvent(event, owner)
		case !owner.settled.Load(): // Its reply may have come on another stream meanwhile.
			return err
		}
	}
	return nil
}

func (c *connection) receiveEvent(event sse.Event, owner *request) {
	switch {
	case len(event.Name) > 0 && jsonrpc.Get(event.Data, "jsonrpc") == nil:
		if string(event.Name) == "error" {
			c.noteOddity("the server sent an error event: " + quote(event.Data))
		}
		return
	case len(event.Name) > 0:
		c.observerFor(owner).warnf(`the server sends messages in events named %q; other clients read only "message"`, quote(event.Name))
	case event.Unfinished && jsonrpc.Check(event.Data) != nil:
		c.noteOddity("its last event was cut short: " + quote(event.Data))
		return
	case event.Unfinished:
		c.observerFor(owner).warnf("the server ends a stream without the blank line that completes its last event")
	}
	c.receive(event.Data, owner)
}

// follow reads a request's event stream to its response.
func (t *streamableTransport) follow(ctx context.Context, r *request, post *webRequest, response *http1.Response) error {
	err := t.followStream(ctx, post, response,
		func(events *sse.Reader) error { return t.readEvents(events, r) },
		func(lastEventID string) (*http1.Response, error) { return t.resume(ctx, r, lastEventID) })
	if errors.Is(err, io.EOF) {
		return violation("the event stream ended without the reply to %s%s", r.method, prefixed("; ", t.conn.lastOddity()))
	}
	return err
}

func (t *streamableTransport) resume(ctx context.Context, r *request, lastEventID string) (*http1.Response, error) {
	get := t.newRequest(http.MethodGet, r.deadline)
	get.lastEventID = lastEventID
	response, err := t.do(ctx, &get)
	if err != nil || isEventStream(response) {
		return response, err
	}
	defer response.Close()
	failure := get.statusFailure(t.conn, response, get.errorBody(response))
	if failure.Kind != result.KindHTTP {
		return nil, failure
	}
	return nil, violation("the event stream ended without the reply to %s, and resuming it gave %s", r.method, failure.Message)
}

// firstReply returns the first event that is not a request or notification, or nil if the stream ends first and cannot be resumed.
func (t *streamableTransport) firstReply(ctx context.Context, post *webRequest, response *http1.Response) (reply []byte, err error) {
	err = t.followStream(ctx, post, response, func(events *sse.Reader) error {
		for {
			event, err := events.Next()
			if err != nil {
				return err
			}
			if len(event.Name) == 0 && jsonrpc.Get(event.Data, "method") == nil {
				reply = bytes.Clone(event.Data)
				return nil
			}
			t.conn.receiveEvent(event, nil)
		}
	}, func(lastEventID string) (*http1.Response, error) {
		get := t.newRequest(http.MethodGet, post.deadline)
		get.lastEventID = lastEventID
		resumed, err := t.do(ctx, &get)
		if err == nil && !isEventStream(resumed) {
			resumed.Close()
			return nil, io.EOF
		}
		return resumed, err
	})
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return reply, err
}
