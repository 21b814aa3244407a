package wire

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/result"
)

// Endpoint is what all connections to one server share. It is safe for concurrent use.
type Endpoint struct {
	server Server
	web    *web // nil over stdio

	found        atomic.Pointer[approach] // what worked last
	scouting     atomic.Bool              // a load client has begun the first handshake
	scouted      chan struct{}            // closed once that has ended
	loadTools    toolCache
	schemas      sync.Map     // a schemaKey → a func that compiles it once
	offersStream atomic.Bool  // some session has been given a listening stream
	outages      atomic.Int64 // failures to reach the server since its last result

	mu     sync.Mutex
	live   map[*connection]bool
	closed bool
	// endedCPU is the processor time of the processes whose connections have left live.
	endedCPU time.Duration
}

// NewEndpoint checks a server's settings. It does not connect.
func NewEndpoint(server Server) (*Endpoint, error) {
	if err := server.Validate(); err != nil {
		return nil, err
	}
	e := &Endpoint{server: server, live: map[*connection]bool{}, scouted: make(chan struct{})}
	if server.IsStdio() {
		return e, nil
	}
	var err error
	if e.web, err = newWeb(server); err != nil {
		return nil, err
	}
	return e, nil
}

// Server gives the settings that the endpoint was made from.
func (e *Endpoint) Server() Server { return e.server }

// Usage sums the processor time of all the server's processes so far, and the resident memory of the live ones.
// ok reports whether a live one could be measured.
func (e *Endpoint) Usage() (cpu time.Duration, rssBytes int64, ok bool) {
	if !e.server.IsStdio() {
		return 0, 0, false
	}
	e.mu.Lock()
	live, cpu := slices.Collect(maps.Keys(e.live)), e.endedCPU
	e.mu.Unlock()
	for _, c := range live {
		if pipes, isStdio := c.transport.(*stdioTransport); isStdio {
			itsCPU, itsRSS, known := pipes.process.Usage()
			cpu, rssBytes, ok = cpu+itsCPU, rssBytes+itsRSS, ok || known
		}
	}
	return cpu, rssBytes, ok
}

// Close ends every connection that is still open, and refuses new ones.
func (e *Endpoint) Close() {
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	var closing sync.WaitGroup
	for _, c := range e.connections() {
		closing.Go(c.close)
	}
	closing.Wait()
}

func (e *Endpoint) connections() []*connection {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Keys(e.live))
}

// admit reports false once the endpoint is closed.
func (e *Endpoint) admit(c *connection) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.live[c] = true
	return !e.closed
}

func (e *Endpoint) dismiss(c *connection) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.live, c)
	if pipes, isStdio := c.transport.(*stdioTransport); isStdio {
		e.endedCPU += pipes.process.ExitCPU()
	}
}

func (e *Endpoint) messageLimit() int { return cmp.Or(e.server.MaxMessageBytes, defaultMessageBytes) }

func (e *Endpoint) tooLarge() *result.Failure {
	return result.Failf(result.KindTooLarge, "the server sent a message larger than the limit of %d bytes", e.messageLimit())
}

type compiler = func() (*schema.Schema, error)

type schemaKey struct {
	text    string
	options schema.Options
}

func (e *Endpoint) compiler(raw []byte, options schema.Options) compiler {
	key := schemaKey{string(raw), options}
	compile, _ := e.schemas.LoadOrStore(key, sync.OnceValues(func() (*schema.Schema, error) { return options.Compile([]byte(key.text)) }))
	return compile.(compiler)
}

// awaitScout lets one user of a load find out what the server speaks while the others wait, though not for long.
// Otherwise each would probe, and a server that is slow to answer would get two connections a user.
// The caller calls done after its handshake.
func (e *Endpoint) awaitScout(ctx context.Context, observer *Observer) (done func()) {
	if e.scouting.CompareAndSwap(false, true) {
		return func() { close(e.scouted) }
	}
	if e.found.Load() == nil {
		defer observer.waited(time.Now())
		select {
		case <-e.scouted:
		case <-ctx.Done():
		case <-time.After(2 * probePatience):
		}
	}
	return func() {}
}

// backOff holds back a user who could not reach the server, for longer the more often that has happened.
// Otherwise a load on a server that is down would be a busy loop.
func (e *Endpoint) backOff(ctx context.Context) {
	const firstPause, mostDoublings = 2 * time.Millisecond, 7
	sleep(ctx, firstPause<<min(e.outages.Add(1), mostDoublings))
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
