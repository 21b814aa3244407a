package http1

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	maxDrainBytes  = 256 << 10
	maxPooledBytes = 256 << 10
)

var (
	longAgo = time.Unix(1, 0)
	// readers are lent while a response is read, so that an idle connection holds no buffer.
	readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 4<<10) }}
)

// conn carries one request at a time.
type conn struct {
	pool           *Pool
	origin         string
	stream, socket net.Conn
	raw            syscall.RawConn
	probe          func(fd uintptr) // sets empty
	empty          bool
	reader         *bufio.Reader
	response       Response
	idleSince      time.Time
	answered       int

	// steady is set for a request that follows straight on several others, and so can save two system calls.
	steady bool
	// unsent is the message that sendFirst has yet to write.
	unsent    []byte
	sendFirst func(fd uintptr) (done bool)

	// The watch on a context stays from request to request, since a user keeps one for long.
	mu      sync.Mutex
	watched <-chan struct{}
	unwatch func() bool
}

func newConn(pool *Pool, origin string, stream, socket net.Conn) *conn {
	c := &conn{pool: pool, origin: origin, stream: stream, socket: socket}
	c.raw, _ = socket.(*net.TCPConn).SyscallConn() // It fails only for a nil connection.
	c.response.idleLimit = defaultIdleLimit
	c.probe = func(fd uintptr) { c.empty = isEmpty(fd) }
	c.sendFirst = func(uintptr) bool {
		message := c.unsent
		c.unsent = nil
		return message == nil || !c.write(message)
	}
	return c
}

// begin makes reads and writes fail once the context or the deadline ends.
func (c *conn) begin(ctx context.Context, deadline time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Done() != c.watched {
		c.watch(ctx)
	}
	if ctx.Err() != nil {
		deadline = longAgo
	}
	_ = c.socket.SetDeadline(deadline) // On a closed socket the next write fails.
}

func (c *conn) watch(ctx context.Context) {
	if c.unwatch != nil {
		c.unwatch()
	}
	done := ctx.Done()
	c.watched = done
	c.unwatch = context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.watched == done {
			_ = c.socket.SetDeadline(longAgo)
		}
	})
}

// readable reports whether the server has sent anything, or closed its end.
func (c *conn) readable() bool {
	return c.reader != nil && c.reader.Buffered() > 0 || c.raw.Control(c.probe) != nil || !c.empty
}

func (c *conn) borrowReader() {
	if c.reader == nil {
		c.reader = readers.Get().(*bufio.Reader)
		c.reader.Reset(c.stream)
	}
	c.response.body.reader = c.reader
}

func (c *conn) returnReader() {
	if c.reader != nil {
		c.reader.Reset(nil)
		readers.Put(c.reader)
		c.reader, c.response.body.reader = nil, nil
	}
}

func (c *conn) roundTrip(request Request, waited time.Duration) (*Response, error) {
	message := messages.Get().(*[]byte)
	*message = request.appendTo((*message)[:0])
	c.send(*message)
	if cap(*message) <= maxPooledBytes {
		messages.Put(message)
	}
	c.response = Response{conn: c, head: c.response.head, Waited: waited}
	c.borrowReader()
	_, err := c.reader.Peek(1)
	if err == nil {
		err = c.response.readHead()
	} else if isHangUp(err) {
		err = ErrHungUp
	}
	if err != nil {
		c.discard()
		return nil, err
	}
	return &c.response, nil
}

// send writes a request. On a steady connection it then waits for the response to arrive, which saves the read
// that would find nothing. The write happens inside RawConn.Read, because that forgets what arrived before it began.
func (c *conn) send(message []byte) {
	if !c.steady {
		c.write(message)
		return
	}
	c.unsent = message
	_ = c.raw.Read(c.sendFirst) // The read that follows meets the same error.
	c.unsent = nil
}

// write reports whether all was written. A server that refuses a request early breaks the write,
// yet its response says why. So it is the read that decides whether a request failed.
func (c *conn) write(message []byte) bool {
	_, err := c.stream.Write(message)
	return err == nil
}

func isHangUp(err error) bool {
	_, fromSystem := errors.AsType[*os.SyscallError](err)
	return fromSystem || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// drain reads what was left of the last response, and reports whether it came to the end.
func (c *conn) drain(ctx context.Context) bool {
	c.begin(ctx, time.Now().Add(drainWait))
	c.borrowReader()
	_, _ = io.CopyN(io.Discard, &c.response.body, maxDrainBytes)
	return c.response.body.finished
}

func (c *conn) release() {
	body := &c.response.body
	body.finishIfBuffered()
	if body.err == nil && c.response.keepAlive {
		if c.reader.Buffered() == 0 {
			c.returnReader()
		}
		c.answered++
		if c.idleSince = time.Now(); c.pool.keep(c) {
			return
		}
	}
	c.discard()
}

// retire drops a connection that has idled too long. It is reset, because an orderly close would hold its port
// for a minute, and a load of many users who pause would run out of ports.
func (c *conn) retire() {
	_ = c.socket.(*net.TCPConn).SetLinger(0)
	c.discard()
}

func (c *conn) discard() {
	c.pool.forget(c)
	c.close()
	c.returnReader()
}

// close is safe while another goroutine uses the connection.
func (c *conn) close() {
	_ = c.socket.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unwatch != nil {
		c.unwatch()
	}
}
