package http1

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	// drainWait is how long the end of the previous response is awaited, to keep its connection.
	drainWait = 50 * time.Millisecond
	// maxMisses is how often in a row that may be in vain before the waiting stops.
	maxMisses = 2
	// defaultIdleLimit is how long a connection may idle if the server names no limit. It is that of Node's fetch,
	// and stays under the 5 seconds after which uvicorn closes one without having said so.
	defaultIdleLimit = 4 * time.Second
	// A connection that has answered steadyAfter requests, the last one within steadyIdle, is taken to be open.
	// News of a close in that time would still be crossing any real network, so looking for it gains nothing.
	steadyAfter, steadyIdle = 8, 50 * time.Microsecond
)

// ErrHungUp is the error for a connection that ended after the request, before any of the response.
var ErrHungUp = errors.New("the server closed the connection without answering")

// Request is what to send.
type Request struct {
	Method string
	Route  *Route
	// Header holds whole lines, each ending in CR LF, without Host and Content-Length.
	Header []byte
	Body   []byte
	// Deadline covers the response's body too. It may be zero.
	Deadline time.Time
	// Repeatable allows a second try if a kept connection turns out to have been closed.
	Repeatable bool
}

// Pool keeps the connections of one user. The zero value is ready, and it is safe for concurrent use.
type Pool struct {
	mu        sync.Mutex
	all, idle []*conn
	closed    bool
	misses    int
	// singleUse is set for a server that closes connections straight after a response, without saying so.
	singleUse bool
}

var messages = sync.Pool{New: func() any { return new([]byte) }}

// Do sends a request and reads the head of its response. Once ctx or the deadline ends, reads fail.
func (p *Pool) Do(ctx context.Context, request Request) (*Response, error) {
	c, waited := p.kept(ctx, request)
	if c != nil {
		idleSince := c.idleSince
		response, err := c.roundTrip(request, waited)
		if !request.Repeatable || !errors.Is(err, ErrHungUp) {
			return response, err
		}
		p.mu.Lock()
		p.singleUse = p.singleUse || time.Since(idleSince) < time.Second
		p.mu.Unlock()
	}
	c, err := p.dial(ctx, request)
	if err != nil {
		return nil, err
	}
	return c.roundTrip(request, waited)
}

// kept finds an idle connection that is fit for the request, and says how long it waited for one.
func (p *Pool) kept(ctx context.Context, request Request) (c *conn, waited time.Duration) {
	for {
		c, patient := p.takeIdle(request.Route.Origin)
		if c == nil {
			return nil, waited
		}
		idle := time.Since(c.idleSince)
		if idle >= c.response.idleLimit {
			c.retire()
			continue
		}
		if !c.response.body.finished {
			start := time.Now()
			drained := (patient || c.readable()) && c.drain(ctx)
			waited += time.Since(start)
			p.noteDrain(drained)
			if !drained {
				c.discard()
				continue
			}
		}
		c.begin(ctx, request.Deadline)
		c.steady = c.answered >= steadyAfter && idle < steadyIdle && c.reader == nil
		if c.steady || !c.readable() {
			return c, waited
		}
		if request.Repeatable && time.Since(c.idleSince) < drainWait {
			p.mu.Lock()
			p.singleUse = true
			p.mu.Unlock()
		}
		c.discard()
	}
}

func (p *Pool) takeIdle(origin string) (c *conn, patient bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, c := range slices.Backward(p.idle) {
		if c.origin == origin {
			p.idle = slices.Delete(p.idle, i, i+1)
			return c, p.misses < maxMisses
		}
	}
	return nil, false
}

func (p *Pool) noteDrain(drained bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.misses++; drained {
		p.misses = 0
	}
}

func (p *Pool) dial(ctx context.Context, request Request) (*conn, error) {
	dialing := ctx
	if !request.Deadline.IsZero() {
		var cancel context.CancelFunc
		dialing, cancel = context.WithDeadline(ctx, request.Deadline)
		defer cancel()
	}
	stream, socket, err := request.Route.dial(dialing)
	if err != nil {
		return nil, &DialError{err}
	}
	c := newConn(p, request.Route.Origin, stream, socket)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		c.close()
		return nil, net.ErrClosed
	}
	p.all = append(p.all, c)
	c.begin(ctx, request.Deadline)
	return c, nil
}

// DialError says that no connection came about, so nothing was sent.
type DialError struct{ Err error }

func (e *DialError) Error() string { return e.Err.Error() }
func (e *DialError) Unwrap() error { return e.Err }

func (p *Pool) keep(c *conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.singleUse {
		return false
	}
	p.idle = append(p.idle, c)
	return true
}

func (p *Pool) forget(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all = slices.DeleteFunc(p.all, func(other *conn) bool { return other == c })
}

// Close closes every connection, those in use too.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.all {
		c.close()
	}
	p.all, p.idle, p.closed = nil, nil, true
}

func (r Request) appendTo(message []byte) []byte {
	message = append(append(append(message, r.Method...), r.Route.opening...), r.Header...)
	if r.Method == http.MethodPost {
		message = strconv.AppendInt(append(message, "Content-Length: "...), int64(len(r.Body)), 10)
		message = append(message, "\r\n"...)
	}
	return append(append(message, "\r\n"...), r.Body...)
}
