package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/mcp/wire/sse"
	"mcpe2e/engine/result"
)

const (
	// listenPatience is how long a handshake waits for the listening stream to open.
	listenPatience = 100 * time.Millisecond
	// expectantPatience takes its place for a client that counts on the stream. Some servers never answer until they have news.
	expectantPatience = time.Second
	// The pauses before a stream is opened again, unless the server names one.
	resumePause   = 100 * time.Millisecond
	relistenPause = time.Second
	// maxIdleResumes bounds the resumptions in a row that bring nothing new, from a server that named no pause.
	maxIdleResumes = 3
)

// readEvents passes on a stream's messages until it ends or its owner, if it has one, is settled.
// It closes the response, and gives how far it got if the stream ended first.
func (t *streamableTransport) readEvents(response *http1.Response, from sse.Position, owner *request) (sse.Position, error) {
	defer response.Close()
	events := sse.NewReader(response, t.conn.client.endpoint.messageLimit(), from)
	defer events.Release()
	for owner == nil || !owner.settled.Load() {
		event, err := events.Next()
		if err != nil {
			return events.Position(), err
		}
		if string(event.Name) == "endpoint" && owner != nil && owner.method == methodInitialize {
			return from, &result.Failure{Kind: result.KindHTTP, Code: http.StatusMethodNotAllowed, Message: "the server speaks the older sse transport"}
		}
		t.conn.receiveEvent(event, owner)
	}
	return from, nil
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

// follow reads a request's event stream to its response, resuming it where the revision allows.
func (t *streamableTransport) follow(ctx context.Context, r *request, post *webRequest, response *http1.Response) error {
	var from sse.Position
	for idle := 0; ; {
		reached, err := t.readEvents(response, from, r)
		if err == nil {
			return nil
		}
		if errors.Is(err, io.EOF) {
			err = violation("the event stream ended without the reply to %s%s", r.method, prefixed("; ", t.conn.lastOddity()))
		} else if !isKind(err, result.KindHTTP) {
			if err = post.readFailure(t.conn.client.endpoint, err); errors.Is(err, errDeadline) || !isKind(err, result.KindConnect) {
				return err
			}
		}
		if idle++; reached.LastID != from.LastID || reached.Retry > 0 {
			idle = 0
		}
		if from = reached; from.LastID == "" || post.modern || idle >= maxIdleResumes || r.settled.Load() {
			return err
		}
		if response, err = t.resume(ctx, r, from); err != nil {
			return err
		}
	}
}

func (t *streamableTransport) resume(ctx context.Context, r *request, from sse.Position) (*http1.Response, error) {
	if !sleep(ctx, min(cmp.Or(from.Retry, resumePause), time.Until(r.deadline))) || !time.Now().Before(r.deadline) {
		return nil, errDeadline
	}
	get := t.newRequest(http.MethodGet, r.deadline)
	get.lastEventID = from.LastID
	response, err := t.web.do(ctx, &t.pool, &get)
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

// listen keeps the optional GET stream open, for as long as the server offers one.
func (t *streamableTransport) listen() {
	answered := make(chan struct{})
	go func() {
		var from sse.Position
		for first := true; !isClosed(t.conn.over); first = false {
			get := t.newRequest(http.MethodGet, time.Time{})
			get.lastEventID = from.LastID
			response, err := t.web.do(context.Background(), &t.pool, &get) // Closing the pool ends it.
			if first {
				close(answered)
			}
			if err != nil {
				return
			}
			if !isEventStream(response) {
				response.Close()
				return
			}
			if from, err = t.readEvents(response, from, nil); errors.Is(err, sse.ErrTooLarge) {
				t.conn.end(t.conn.client.endpoint.tooLarge())
			}
			await(t.conn.over, max(cmp.Or(from.Retry, relistenPause), resumePause))
		}
	}()
	patience := listenPatience
	if o := t.conn.client.options; o.Load || o.Elicitation || o.Sampling || o.Roots != nil || o.ListChanges {
		patience = expectantPatience
	}
	await(answered, patience)
}

// firstReply gives the first event that is not a request or notification, or nil if the stream ends first.
func (t *streamableTransport) firstReply(response *http1.Response) ([]byte, error) {
	events := sse.NewReader(response, t.conn.client.endpoint.messageLimit(), sse.Position{})
	defer events.Release()
	for {
		event, err := events.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil, nil
		case err != nil:
			return nil, err
		case len(event.Name) == 0 && jsonrpc.Get(event.Data, "method") == nil:
			return bytes.Clone(event.Data), nil
		}
		t.conn.receiveEvent(event, nil)
	}
}
