package wire

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

const (
	// exitGrace is how long a process's exit and the end of its pipes may lie apart.
	exitGrace = time.Second
	// flushGrace is how long closing waits for queued messages to be read.
	flushGrace = 200 * time.Millisecond
	// maxUnendedBytes bounds the check for a reply that lacks its line break.
	maxUnendedBytes = 1 << 20
)

// stdioTransport speaks to a child process, one message a line. Senders only queue, so a server that
// stops reading blocks nobody, and messages that are sent together cost one write.
type stdioTransport struct {
	conn       *connection
	process    *proc.Process
	wakeWriter chan struct{}
	flushed    chan struct{}
	unfinished atomic.Int64 // bytes on stdout since the last line break

	mu           sync.Mutex
	queue        []byte
	writingSince time.Time // zero between writes
}

// startProcess starts the server, with its standard error copied to stderr, which may be nil.
func (e *Endpoint) startProcess(stderr io.Writer) (*proc.Process, error) {
	s := e.server
	return proc.Start(proc.Spec{Command: s.Command, Args: s.Args, Env: proc.Environ(s.InheritEnv, s.Env), Dir: s.Cwd, Stdin: true, Stderr: stderr})
}

// readLines passes on each line of stdout until that ends, and returns what follows the last line break, trimmed.
// After each read it shows unended what has come of the next line. Neither function may keep its argument.
func (e *Endpoint) readLines(stdout io.Reader, receive, unended func([]byte)) (rest []byte, tooLarge *result.Failure) {
	lines, buffer := jsonrpc.Lines{Limit: e.messageLimit()}, make([]byte, 64<<10)
	for {
		n, err := stdout.Read(buffer)
		if !lines.Feed(buffer[:n], receive) {
			return nil, e.tooLarge()
		}
		if err != nil {
			return bytes.TrimSpace(lines.Unfinished), nil //nolint:nilerr // However the output ended, the exit explains it.
		}
		unended(lines.Unfinished)
	}
}

func newStdioTransport(conn *connection) (*stdioTransport, error) {
	process, err := conn.client.endpoint.startProcess(nil)
	if err != nil {
		return nil, err
	}
	return &stdioTransport{conn: conn, process: process, wakeWriter: make(chan struct{}, 1), flushed: make(chan struct{})}, nil
}

func (t *stdioTransport) start(context.Context, time.Time) error {
	read := make(chan struct{})
	go t.write(read)
	go t.read(read)
	go func() {
		// A descendant may hold stdout open after the server itself has gone.
		<-t.process.Done()
		await(read, exitGrace)
		t.lost("")
	}()
	return nil
}

// lost ends the connection with the process's exit, or with what it did instead.
func (t *stdioTransport) lost(instead string) {
	if await(t.process.Done(), exitGrace) {
		instead = t.process.ExitText()
	}
	t.conn.end(result.Failf(result.KindServerExited, "the server %s%s", instead, prefixed("; before that, ", t.conn.lastOddity())))
}

func (t *stdioTransport) read(done chan<- struct{}) {
	defer close(done)
	rest, tooLarge := t.conn.client.endpoint.readLines(t.process.Stdout, func(line []byte) { t.conn.receive(line, nil) }, t.doubtUnended)
	if tooLarge != nil {
		t.conn.end(tooLarge)
		return
	}
	if len(rest) > 0 {
		t.conn.noteOddity("it wrote an unfinished line to stdout: " + quote(rest))
	}
	t.lost("closed its stdout")
}

// doubtUnended fails the requests whose whole replies have come, if the line break does not follow soon.
func (t *stdioTransport) doubtUnended(text []byte) {
	t.unfinished.Store(int64(len(text)))
	if len(text) > maxUnendedBytes || !bytes.HasSuffix(text, []byte("}")) {
		return
	}
	// Replies to calls made side by side run together, and read as the items of a list.
	for reply := range jsonrpc.Items(append([]byte("["), text...)) {
		if id, ok := jsonrpc.Integer(jsonrpc.Get(reply, "id")); ok && jsonrpc.Check(reply) == nil && jsonrpc.Get(reply, "method") == nil {
			t.conn.failSoon(id, violation("the server's reply does not end in a newline: %s", quote(reply)))
		}
	}
}

func (t *stdioTransport) write(read <-chan struct{}) {
	defer close(t.flushed)
	var batch []byte
	for open := true; open; {
		select {
		case <-t.wakeWriter:
			runtime.Gosched() // Let the others who are ready join this write.
		case <-t.conn.over:
			t.conn.errands.Wait()
			open = false
		}
		t.mu.Lock()
		batch, t.queue, t.writingSince = t.queue, batch[:0], time.Now()
		t.mu.Unlock()
		if _, err := t.process.Stdin.Write(batch); err != nil && open {
			await(read, exitGrace) // Its last replies still count.
			t.lost("closed its stdin")
			return
		}
		t.mu.Lock()
		t.writingSince = time.Time{}
		t.mu.Unlock()
		if cap(batch) > maxPooledBytes {
			batch = nil
		}
	}
}

func (t *stdioTransport) enqueue(message []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.queue) > defaultMessageBytes && t.stalled() {
		return violation("the server has stopped reading its stdin, and %d bytes wait for it", len(t.queue))
	}
	if len(t.queue) == 0 {
		select {
		case t.wakeWriter <- struct{}{}:
		default:
		}
	}
	t.queue = append(append(t.queue, message...), '\n')
	return nil
}

// stalled reports whether a write has been blocked for long. The caller holds the lock.
func (t *stdioTransport) stalled() bool {
	return !t.writingSince.IsZero() && time.Since(t.writingSince) > flushGrace
}

func (t *stdioTransport) exchange(ctx context.Context, r *request) error {
	return r.sendAndAwait(ctx, t)
}

func (t *stdioTransport) send(_ context.Context, _ *Observer, _ string, message []byte, _ time.Time) error {
	return t.enqueue(message)
}

func (t *stdioTransport) sendRaw(_ context.Context, text []byte, _ time.Time) (RawReply, bool, error) {
	return RawReply{}, true, t.enqueue(bytes.TrimSuffix(text, []byte("\n")))
}

// diagnose adds the state of the process to a failure.
func (t *stdioTransport) diagnose(failure *result.Failure) {
	if failure.Stderr = t.process.Stderr(); failure.Kind != result.KindTimeout {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stalled() {
		failure.Message += "; the server has stopped reading its stdin"
	}
	if n := t.unfinished.Load(); n > 0 {
		failure.Message += fmt.Sprintf("; the last %d bytes on its stdout are not followed by a newline", n)
	}
}

func (t *stdioTransport) close() {
	await(t.flushed, flushGrace)
	t.process.Stop()
}
