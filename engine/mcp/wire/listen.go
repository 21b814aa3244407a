package wire

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/wire/sse"
	"mcpe2e/engine/result"
)

const (
	// listenPatience is how long a handshake waits for the listening stream to open.
	listenPatience = 100 * time.Millisecond
	// expectantPatience takes its place for a client that counts on the stream. Some servers never answer until they have news.
	expectantPatience = time.Second
)

// listeningStream is the optional GET on which a server with a handshake says what belongs to no request.
type listeningStream struct {
	once     sync.Once
	openedAt time.Time
	// answered closes when the server has accepted or refused the stream.
	answered chan struct{}
	// held is set from the request until the server refuses the stream or the session ends.
	held atomic.Bool
}

// listen opens the listening stream unless that has been done, and waits until the server has answered
// or the request is older than patience. Only Streamable HTTP has such a stream.
func (c *connection) listen(patience time.Duration) {
	t, ok := c.transport.(*streamableTransport)
	if !ok {
		return
	}
	stream := &t.listening
	stream.once.Do(func() {
		stream.openedAt, stream.answered = time.Now(), make(chan struct{})
		stream.held.Store(true)
		go t.holdStream()
	})
	if !isClosed(stream.answered) {
		await(stream.answered, patience-time.Since(stream.openedAt))
	}
}

func (t *streamableTransport) holdStream() {
	defer t.listening.held.Store(false)
	receive := func(event sse.Event) { t.conn.receiveEvent(event, nil) }
	if failure := t.keepListening(context.Background(), t.conn.over, t.streamAnswered, receive); failure != nil { // Closing the pool ends it.
		t.conn.end(failure)
	}
}

// streamAnswered warns when a load's session is refused its stream, at first or on reopening it. A server may
// offer none at all, so a refusal counts only if it speaks of overload, or once some session has been given one.
func (t *streamableTransport) streamAnswered(err error) {
	if !isClosed(t.listening.answered) {
		defer close(t.listening.answered)
	}
	t.listening.held.Store(err == nil)
	switch client := t.conn.client; {
	case err == nil:
		t.endpoint.offersStream.Store(true)
	case client.load && !isClosed(t.conn.over) && (t.endpoint.offersStream.Load() || isOverload(err)):
		client.observer.Load().warnf("some sessions were left without a listening stream, so they would miss notifications: %v", err)
	}
}

func isOverload(err error) bool {
	statuses := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	return slices.Contains(statuses, result.AsFailure(err, result.KindConnect).Code)
}

// listenAfterHandshake opens the stream as the official clients do. It takes the socket of the handshake, so calls
// need another. A load's client opens that one now, to keep the dialling out of its first call's time.
func (h *handshake) listenAfterHandshake(ctx context.Context, conn *connection) {
	switch o := h.client.options; {
	case o.NoListen && o.Roots == nil:
		return
	case o.Elicitation || o.Sampling || o.Roots != nil || o.ListChanges:
		conn.listen(expectantPatience)
	default:
		conn.listen(listenPatience)
	}
	if t, ok := conn.transport.(*streamableTransport); ok && h.client.load && t.listening.held.Load() {
		t.pool.Connect(ctx, t.endpoint.web.home, h.deadline)
	}
}

// OpenFiles returns how many sockets or pipes the current session needs while it makes one call, or 0 if there is none.
func (c *Client) OpenFiles() int {
	conn := c.ready.Load()
	if conn == nil {
		return 0
	}
	switch t := conn.transport.(type) {
	case *stdioTransport:
		return 3
	case *sseTransport:
		return 2
	case *streamableTransport:
		if t.listening.held.Load() {
			return 2
		}
	}
	return 1
}
