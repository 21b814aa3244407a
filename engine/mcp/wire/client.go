package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

var errClosed = result.Failf(result.KindScript, "the client is closed")

// Options say what a client is for.
type Options struct {
	// Load clients ask for no logs, keep notifications only once they subscribe, share one list of tools,
	// and pause after failing to reach the server. They check replies as any other client does.
	Load bool
	LoadOptions
	// Elicitation and Sampling declare those capabilities. A call's questions go to the Answers of its context.
	Elicitation, Sampling bool
	// Roots, unless nil, declares that capability and answers it.
	Roots []Root
	// ListChanges asks a server of revision 2026-07-28 to say when its lists change, as older ones do unasked.
	ListChanges bool
}

// LoadOptions are what a load may change about its clients.
type LoadOptions struct {
	// NoListen opens the listening stream only for a subscription, or for the server's questions.
	NoListen bool
	// Progress asks for progress, as a test's client does.
	Progress bool
}

// Client is one session at a time with a server. It connects on first use, and again on the use after the one
// that found the session lost or the process dead. It is safe for concurrent use, and never sends a call twice.
type Client struct {
	endpoint *Endpoint
	load     bool
	options  Options
	// capabilities is the JSON object that declares the options.
	capabilities string
	subscribed   atomic.Bool
	abandoned    atomic.Bool
	observer     atomic.Pointer[Observer] // of the latest request
	inbox        inbox
	// rawCookies are those of RoundTrip, whose sessions are the caller's.
	rawCookies sessionCookies

	ready      atomic.Pointer[connection]
	connecting flight[*connection]

	mu     sync.Mutex
	latest *connection // ready, or still in its handshake
	closed bool
}

// NewClient makes a client, which has not connected yet.
func (e *Endpoint) NewClient(options Options) *Client {
	return &Client{endpoint: e, load: options.Load, options: options, capabilities: options.capabilities()}
}

// Server gives the server's settings.
func (c *Client) Server() Server { return c.endpoint.server }

// Connect gives the session, opening one if need be.
func (c *Client) Connect(ctx context.Context, observer *Observer) (*Session, error) {
	conn, err := c.connection(ctx, observer)
	if err != nil {
		return nil, err
	}
	return conn.session.Load(), nil
}

func (c *Client) connection(ctx context.Context, observer *Observer) (*connection, error) {
	if ctx.Err() != nil {
		return nil, result.Stopped(ctx)
	}
	if c.observer.Load() != observer {
		c.observer.Store(observer)
	}
	if conn := c.ready.Load(); conn != nil && !conn.spent.Load() {
		return conn, nil
	}
	conn, err := c.connecting.do(ctx, func() (*connection, error) { return c.reconnect(ctx, observer) })
	if err != nil && c.load {
		c.endpoint.backOff(ctx)
	}
	return conn, err
}

func (c *Client) reconnect(ctx context.Context, observer *Observer) (*connection, error) {
	if old := c.ready.Load(); old != nil {
		if !old.spent.Load() {
			return old, nil
		}
		old.close()
	}
	c.mu.Lock()
	closed := c.closed
	c.mu.Unlock()
	if closed {
		return nil, errClosed
	}
	if c.load && !c.endpoint.server.IsStdio() {
		defer c.endpoint.awaitScout(ctx, observer)()
	}
	start := time.Now()
	conn, err := newHandshake(c, observer).run(ctx)
	if err != nil {
		observer.connected(nil, time.Since(start), err)
		return nil, err
	}
	if c.options.ListChanges && conn.revision() == modernRevision {
		conn.hearListChanges(ctx, observer)
	}
	c.ready.Store(conn)
	observer.connected(conn.session.Load(), time.Since(start), nil)
	return conn, nil
}

// adopt makes a connection the one that Close ends. It reports false if it is too late for that.
func (c *Client) adopt(conn *connection) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.latest = conn
	return c.endpoint.admit(conn) && !c.closed
}

// Close ends the session or the process, in bounded time. Later use of the client fails.
func (c *Client) Close() error {
	c.mu.Lock()
	c.closed = true
	conn := c.latest
	c.mu.Unlock()
	if conn != nil {
		conn.close()
	}
	return nil
}

// Abandon makes the client close as a killed process does: its sockets close, but the server is not told that
// the session has ended. Only Streamable HTTP has a way to tell it.
func (c *Client) Abandon() { c.abandoned.Store(true) }

// Request sends any request, with params as given plus what the revision demands. Zero is the server's timeout.
// The results of calls, reads, prompts and completions must have their proper shape.
func (c *Client) Request(ctx context.Context, observer *Observer, method string, params []byte, timeout time.Duration) (Reply, error) {
	params, err := compact(params)
	if err != nil {
		return Reply{}, err
	}
	conn, err := c.guarded(ctx, observer, method, soleName(params))
	if err != nil {
		return Reply{}, err
	}
	q := query{observer: observer, method: method, name: subject(method, params), params: params, timeout: timeout}
	if method == methodCallTool && conn.mirrorsHeaders() {
		// Without the list the call still goes out, and the server says what it lacks.
		if tools, err := conn.toolsWith(ctx, observer, q.name); err == nil {
			q.header = tools.byName[q.name].headersFor(jsonrpc.Get(params, "arguments"))
		}
	}
	if isWork(method) {
		return conn.work(ctx, q)
	}
	return conn.ask(ctx, q)
}

// Notify sends a notification.
func (c *Client) Notify(ctx context.Context, observer *Observer, method string, params []byte) error {
	params, err := compact(params)
	if err != nil {
		return err
	}
	conn, err := c.guarded(ctx, observer, method, soleName(params))
	if err != nil {
		return err
	}
	return conn.notify(ctx, observer, method, params, c.endpoint.server.CallTimeout())
}

// RawReply is what came back for SendRaw. Status and Header are those of the HTTP response, if there is one.
type RawReply struct {
	Status int
	Header http.Header
	// Body is nil where nothing came in time. Of an event stream it is the event that holds the reply.
	Body []byte
}

// SendRaw sends any bytes as one message of the session, and gives the reply that no pending request claims.
func (c *Client) SendRaw(ctx context.Context, observer *Observer, text []byte, wait time.Duration) (RawReply, error) {
	if guard := c.endpoint.server.Guard; guard != nil && guard.Environment == "" {
		return RawReply{}, guard.refuse("send raw messages")
	}
	if err := c.checkRaw(ctx, observer, text); err != nil {
		return RawReply{}, err
	}
	conn, err := c.connection(ctx, observer)
	if err != nil {
		return RawReply{}, err
	}
	return conn.sendRaw(ctx, observer, text, cmp.Or(wait, c.endpoint.server.CallTimeout()))
}

// compact puts JSON on one line. Nothing stays nothing.
func compact(value []byte) ([]byte, error) {
	if len(value) == 0 {
		return nil, nil
	}
	var line bytes.Buffer
	if err := json.Compact(&line, value); err != nil {
		return nil, result.Failf(result.KindScript, "the parameters are not valid JSON: %v", err)
	}
	return line.Bytes(), nil
}
