package wire

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// doubtGrace is how long requests may still be answered after something that looks like a spoilt reply.
const doubtGrace = time.Second

const oneLineHint = "each message must be one line of JSON, with nothing else on that line"

// replyFragment matches a line of a reply that is spread over several.
var replyFragment = lazy.Regexp(`^("(result|error)"\s*:|Content-Length:)`)

// strays is what a connection needs to judge messages that no request claims. Its lock guards them.
type strays struct {
	abandoned map[int64]bool // a late reply to these is legal
	// forgottenUpTo is the highest id that was dropped from abandoned, to bound it.
	forgottenUpTo int64
	// excused counts messages since the last answer that were owed no reply, but may draw one.
	excused    int
	lastID     int64
	lastLength int
	raw        chan []byte // set while SendRaw waits
	oddity     string      // the latest, which may explain a timeout
	warned     []string
}

func (s *strays) abandon(id int64) {
	if s.abandoned == nil || len(s.abandoned) >= maxAbandoned {
		for old := range s.abandoned {
			s.forgottenUpTo = max(s.forgottenUpTo, old)
		}
		s.abandoned = map[int64]bool{}
	}
	s.abandoned[id] = true
}

func (s *strays) noteAnswer(id int64, data []byte) {
	s.excused, s.lastID, s.lastLength, s.oddity = 0, id, len(data), ""
}

func (c *connection) excuseReply() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.strays.excused++
}

func (c *connection) noteOddity(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.strays.oddity = text
}

func (c *connection) lastOddity() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.strays.oddity
}

// warnOnce gives a sample of the first case of each cause.
func (c *connection) warnOnce(observer *Observer, cause string, sample []byte) {
	c.mu.Lock()
	first := !slices.Contains(c.strays.warned, cause)
	if first {
		c.strays.warned = append(c.strays.warned, cause)
	}
	c.mu.Unlock()
	if first {
		observer.warnf("%s: %s", cause, quote(sample))
	}
}

func (c *connection) noteNoise(data []byte, owner *request) {
	cause := "the server sent text that is not a JSON-RPC message"
	if c.client.endpoint.server.IsStdio() {
		cause = "the server wrote text that is not a JSON-RPC message to stdout, where logs do not belong"
	}
	c.noteOddity(cause + ": " + quote(data))
	c.warnOnce(c.observerFor(owner), cause, data)
}

// receiveUnreadable tells a spoilt reply, which fails its request, from a log line, which draws a warning.
func (c *connection) receiveUnreadable(data []byte, why error, owner *request) {
	failure := violation("a message from the server %v: %s", why, quote(data))
	if _, tooLarge := errors.AsType[jsonrpc.SizeError](why); tooLarge {
		failure.Kind = result.KindTooLarge
	}
	// A reply may have been glued to the end of a log line. It may also just be quoted in one, and follow soon.
	embedded := data[max(0, bytes.IndexByte(data, '{')):]
	id, hasID := jsonrpc.Integer(jsonrpc.Get(embedded, "id"))
	isReply := jsonrpc.IsObject(embedded) && bytes.Contains(embedded, []byte("jsonrpc"))
	switch {
	case jsonrpc.Get(embedded, "method") != nil, bytes.Contains(embedded, []byte("'method'")):
	case owner != nil && jsonrpc.IsObject(data):
		c.fail(owner.id, failure)
		return
	case isReply && jsonrpc.IsObject(data) && (c.fail(id, failure) || c.offerRaw(data)):
		return
	case owner != nil:
	case isReply && hasID:
		c.failSoon(id, failure.WithHint(oneLineHint))
	case isReply || replyFragment().Match(data):
		c.doubt(failure.WithHint(oneLineHint))
	}
	c.noteNoise(data, owner)
}

// receiveStray takes a response that no pending request claims.
func (c *connection) receiveStray(data []byte, m jsonrpc.Message, owner *request) {
	if owner == nil && c.isLate(m) || c.offerRaw(data) {
		return
	}
	id, isNumber := jsonrpc.Integer(m.ID)
	c.mu.Lock()
	repeated := isNumber && id == c.strays.lastID && len(data) == c.strays.lastLength
	excused := owner == nil && jsonrpc.IsAbsent(m.ID) && c.strays.excused > 0 && !carriesAnswer(m)
	if excused {
		c.strays.excused--
	}
	c.mu.Unlock()

	cause := "the server sent a reply whose id matches no request"
	switch {
	case repeated:
		cause = "the server answered a request twice"
	case excused && string(jsonrpc.Get(m.Error, "code")) == "-32700":
		return // This is the right answer to raw text that was no JSON, and only came after the wait for it.
	case excused:
		cause = "the server answered a notification"
	case owner != nil:
		c.fail(owner.id, violation("the reply to request %d has another id: %s", owner.id, quote(data)))
		return
	default:
		c.doubt(violation("%s: %s", cause, quote(data)))
	}
	c.noteOddity(fmt.Sprintf("%s: %s", cause, quote(data)))
	c.warnOnce(c.observerFor(owner), cause, data)
}

func (c *connection) isLate(m jsonrpc.Message) bool {
	id, isNumber := jsonrpc.Integer(m.ID)
	c.mu.Lock()
	defer c.mu.Unlock()
	late := isNumber && (c.strays.abandoned[id] || 0 < id && id <= c.strays.forgottenUpTo)
	delete(c.strays.abandoned, id)
	return late
}

// fail settles a request with a failure, and reports whether it was still pending.
func (c *connection) fail(id int64, failure *result.Failure) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.pending[id]
	if r != nil {
		c.settle(r, failure)
		c.strays.abandon(id)
	}
	return r != nil
}

// doubt fails the requests that are pending now, unless they are answered soon.
// One of them probably had its reply spoilt, and would otherwise wait out its timeout.
func (c *connection) doubt(failure *result.Failure) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, r := range c.pending {
		if !r.doubted && r.subscription == nil {
			r.doubted = true
			c.failSoon(id, failure)
		}
	}
}

func (c *connection) failSoon(id int64, failure *result.Failure) {
	time.AfterFunc(doubtGrace, func() { c.fail(id, failure) })
}

// carriesAnswer says that a reply has more in it than one to a notification would.
func carriesAnswer(m jsonrpc.Message) bool {
	return jsonrpc.IsObject(m.Result) && len(bytes.Trim(m.Result, "{} \t\r\n")) > 0
}
