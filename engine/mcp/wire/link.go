package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

// Delivery is what came over a Link.
type Delivery struct {
	// Data is a message, or whatever the server sent in place of one. The receiver may keep it.
	Data []byte
	// For is the id, as JSON, of the request in whose HTTP response this came.
	For string
	// Status and Header are set where that response is no success. Data is then its body.
	Status int
	Header http.Header
	// Broken says why that response will bring no reply.
	Broken error
}

// Link carries messages to and from a server as they are, whatever its transport: it makes no handshake,
// answers nothing and judges nothing. It is for those who bring their own client, or break the rules on purpose.
type Link struct {
	endpoint *Endpoint
	receive  func(Delivery)
	ctx      context.Context
	end      context.CancelCauseFunc
	done     chan struct{}
	// lister connects only if a guard needs to know the server's tools.
	lister *Client

	// Just one of these is set.
	socket  *websocket.Conn
	process *proc.Process
	web     *webLink

	mu      sync.Mutex
	writing sync.Mutex
	readers sync.WaitGroup
}

// OpenLink starts the server's process, if it has one, with its standard error copied to stderr, which may be nil.
// receive is called from any goroutine, but never after Done.
func (e *Endpoint) OpenLink(receive func(Delivery), stderr io.Writer) (*Link, error) {
	l := &Link{endpoint: e, receive: receive, done: make(chan struct{}), lister: e.NewClient(Options{})}
	l.ctx, l.end = context.WithCancelCause(context.Background())
	var err error
	switch {
	case e.server.IsStdio():
		if l.process, err = e.startProcess(stderr); err == nil {
			l.read(l.readLines)
		}
	case e.web.socket:
		err = l.openSocket()
	default:
		l.web = newWebLink(l)
	}
	if err != nil {
		l.end(err)
		return nil, err
	}
	go l.release()
	return l, nil
}

// read runs something that may call receive, unless the link has ended.
func (l *Link) read(reader func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() == nil {
		l.readers.Go(reader)
	}
}

func (l *Link) release() {
	defer close(l.done)
	defer l.lister.Close()
	if l.process == nil {
		if <-l.ctx.Done(); l.web != nil {
			l.web.client.endSession(l.Err())
		}
	} else {
		select {
		case <-l.ctx.Done():
		case <-l.process.Done():
			await(l.ctx.Done(), exitGrace) // A descendant may hold stdout open.
			l.end(l.exited())
		}
		l.process.Stop()
	}
	l.mu.Lock()
	defer l.readers.Wait()
	defer l.mu.Unlock() // Nobody is about to add a reader.
}

func (l *Link) readLines() {
	deliver := func(line []byte) { l.receive(Delivery{Data: bytes.Clone(line)}) }
	rest, tooLarge := l.endpoint.readLines(l.process.Stdout, deliver, func([]byte) {})
	if tooLarge != nil {
		l.end(tooLarge)
		return
	}
	if len(rest) > 0 {
		deliver(rest)
	}
	await(l.process.Done(), exitGrace)
	l.end(l.exited())
}

func (l *Link) openSocket() (err error) {
	timeout := cmp.Or(l.endpoint.server.StartupTimeout, defaultStartupTimeout)
	if l.socket, err = l.endpoint.openSocket(l.ctx, time.Now().Add(timeout)); errors.Is(err, errDeadline) {
		return result.Failf(result.KindConnect, "the server opened no WebSocket within %s", timeout)
	} else if err == nil {
		l.read(func() {
			l.end(l.endpoint.readSocket(l.ctx, l.socket, func(message []byte) { l.receive(Delivery{Data: message}) }))
		})
	}
	return err
}

func (l *Link) exited() *result.Failure {
	what := "closed its stdout"
	if isClosed(l.process.Done()) {
		what = l.process.ExitText()
	}
	return &result.Failure{Kind: result.KindServerExited, Message: "the server " + what, Stderr: l.process.Stderr()}
}

// Send delivers one line of text. It never waits for a reply. Over HTTP it waits until a message
// that is owed none has been taken, and returns the response if that is a refusal.
// The error is a Refusal if the server's guard kept the message back.
func (l *Link) Send(message []byte) (refusal *Delivery, err error) {
	if l.ctx.Err() != nil {
		return nil, l.Err()
	}
	if err := l.lister.checkRaw(l.ctx, nil, message); err != nil {
		// A call is refused just the same when the tools could not be listed.
		return nil, Refusal{result.AsFailure(err, result.KindConnect)}
	}
	if l.web != nil {
		return l.web.send(message)
	}
	if l.socket != nil {
		return nil, l.socket.Write(l.ctx, websocket.MessageText, message)
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if _, err := l.process.Stdin.Write(append(message[:len(message):len(message)], '\n')); err != nil {
		await(l.ctx.Done(), 2*exitGrace)
		l.end(result.Failf(result.KindServerExited, "the server closed its stdin"))
		return nil, l.Err()
	}
	return nil, nil
}

// EndInput closes the standard input of the server's process, and reports whether that then ends in time.
func (l *Link) EndInput(ctx context.Context, patience time.Duration) bool {
	_ = l.process.Stdin.Close() // It may have gone already.
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case <-l.process.Done():
	case <-ctx.Done():
	}
	return isClosed(l.process.Done())
}

// Done is closed once the link has ended, from either side.
func (l *Link) Done() <-chan struct{} { return l.done }

// Err says why the link has ended, or gives nil.
func (l *Link) Err() error { return context.Cause(l.ctx) }

// Close ends the session or the process, and waits for that.
func (l *Link) Close() {
	l.end(errClosed)
	<-l.done
}
