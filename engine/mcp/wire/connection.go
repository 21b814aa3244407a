package wire

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/result"
)

const (
	// errandTimeout bounds what nobody waits for: a cancellation, an answer to the server, the end of a session.
	errandTimeout = 2 * time.Second
	maxErrands    = 256
	// maxAbandoned bounds the ids of cancelled requests that are remembered.
	maxAbandoned = 4096
)

// errDeadline is how a transport says that a message's time ran out.
var errDeadline = errors.New("deadline passed")

// transport carries the messages of one connection. It hands all that arrives to connection.receive,
// and calls connection.end when no more can.
type transport interface {
	// start begins to receive. The connection knows its transport by then.
	start(ctx context.Context, deadline time.Time) error
	// exchange sends a request, and returns once that is settled or cannot be.
	exchange(ctx context.Context, r *request) error
	// send delivers a message that is owed no reply. The method of a response is "".
	send(ctx context.Context, observer *Observer, method string, message []byte, deadline time.Time) error
	// sendRaw delivers anything. It reports whether a reply may yet come through connection.receive.
	sendRaw(ctx context.Context, text []byte, deadline time.Time) (reply RawReply, replyFollows bool, err error)
	close()
}

// connection is one session: one process, or one handshake over HTTP.
type connection struct {
	client    *Client
	transport transport
	session   atomic.Pointer[Session] // nil until the revision is agreed
	tools     toolCache
	cookies   sessionCookies
	// spent is set once a caller has been told of the connection's end. Until then nobody reconnects,
	// or a crash between two calls would go unseen.
	spent   atomic.Bool
	over    chan struct{} // closed at the end
	closing sync.Once
	errands sync.WaitGroup
	rawTurn sync.Mutex

	subscriptions subscriptions

	mu          sync.Mutex
	ended       *result.Failure
	lastID      int64
	pending     map[int64]*request
	errandCount int
	strays      strays
	// inquiries are those of the calls under way, and turn is held by the one that is exclusive.
	inquiries map[*inquiry]bool
	turn      chan struct{}
}

func newConnection(client *Client) *connection {
	return &connection{client: client, pending: map[int64]*request{}, over: make(chan struct{})}
}

func (c *connection) revision() string {
	if session := c.session.Load(); session != nil {
		return session.Protocol
	}
	return ""
}

// mirrorsHeaders reports whether parts of each request are repeated in HTTP headers.
func (c *connection) mirrorsHeaders() bool {
	web := c.client.endpoint.web
	return c.revision() == modernRevision && web != nil && !web.socket
}

// register gives a request its id, and lets replies find it.
func (c *connection) register(r *request) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		c.spent.Store(true)
		return c.ended
	}
	c.lastID++
	r.id = c.lastID
	r.chooseToken(!c.client.load || c.client.options.Progress)
	c.pending[r.id] = r
	return nil
}

// withdraw takes a request back, and reports false if it has been settled. Either way nobody else touches it again.
func (c *connection) withdraw(r *request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.settled.Load() {
		return false
	}
	delete(c.pending, r.id)
	c.strays.abandon(r.id)
	return true
}

// settle ends a pending request with its response or a failure. The caller holds the lock.
func (c *connection) settle(r *request, failure *result.Failure) {
	delete(c.pending, r.id)
	r.failure = failure
	r.settled.Store(true)
	r.wake <- struct{}{}
}

// end fails every request, pending or yet to come, and lets go of the transport.
func (c *connection) end(why *result.Failure) {
	if c.refuseRequests(why) {
		go c.release()
	}
}

// lose is end for a stream or socket that broke off. What the server did before may explain a lost session.
func (c *connection) lose(why *result.Failure) {
	if why.Kind == result.KindSessionLost {
		why.Message += prefixed("; ", c.lastOddity())
	}
	c.end(why)
}

func (c *connection) refuseRequests(why *result.Failure) (first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return false
	}
	c.ended = why
	close(c.over)
	for _, r := range c.pending {
		if r.subscription == nil { // Nobody waits for one, so nobody would be told.
			c.spent.Store(true)
		}
		c.settle(r, why)
	}
	return true
}

// whyEnded gives nil while the connection lives. Its caller must pass the failure on.
func (c *connection) whyEnded() error {
	if !isClosed(c.over) {
		return nil
	}
	c.spent.Store(true)
	return c.ended
}

func (c *connection) close() {
	c.subscriptions.endAll()
	c.refuseRequests(errClosed)
	c.spent.Store(true)
	c.release()
}

func (c *connection) release() {
	c.closing.Do(func() {
		c.errands.Wait()
		c.transport.close()
		c.client.endpoint.dismiss(c)
	})
}

// errand does something that no caller waits for, but closing does. It reports false if there are too many.
func (c *connection) errand(run func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return true
	}
	if c.errandCount >= maxErrands {
		return false
	}
	c.errandCount++
	c.errands.Go(func() {
		run()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.errandCount--
	})
	return true
}

func isClosed(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}

// await reports whether the event came in time.
func await(event <-chan struct{}, limit time.Duration) bool {
	select {
	case <-event:
		return true
	case <-time.After(limit):
		return false
	}
}
