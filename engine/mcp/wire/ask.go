package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

// JSON-RPC error codes that the client acts on.
const (
	codeNoSuchMethod       = -32601
	codeInternal           = -32603
	codeVisitURL           = -32042
	codeHeaderMismatch     = -32020
	codeMissingCapability  = -32021
	codeUnsupportedVersion = -32022
)

const (
	quotedBytes = 300     // of a server's text within a message
	callBytes   = 4 << 10 // of the arguments and the reply beside it
)

// ask sends a request and judges its response. An error that the server answered with is in the Reply.
func (c *connection) ask(ctx context.Context, q query) (Reply, error) {
	q.revision = cmp.Or(q.revision, c.revision())
	q.timeout = cmp.Or(q.timeout, c.client.endpoint.server.CallTimeout())
	reply, err := c.askOnce(ctx, q)
	// Refused unread by a server that does speak the revision, as happens while one is being rolled out.
	if reply.hasCode(codeUnsupportedVersion) && q.revision == modernRevision &&
		slices.Contains(reply.supportedRevisions(), modernRevision) && jsonrpc.Get(jsonrpc.Get(q.params, "_meta"), metaVersion) == nil {
		reply, err = c.askOnce(ctx, q)
	}
	if c.client.load && isKind(err, result.KindConnect) && c.client.ready.Load() == c {
		c.client.endpoint.backOff(ctx)
	}
	return reply, err
}

func (c *connection) askOnce(ctx context.Context, q query) (Reply, error) {
	if ctx.Err() != nil {
		return Reply{}, result.Stopped(ctx)
	}
	r := newRequest(q)
	defer r.release()
	if err := c.register(r); err != nil {
		return Reply{}, c.describe(err, &r.query, nil)
	}
	span := c.startSpan(ctx, r)
	r.encode(c.client)
	r.start = time.Now()
	r.deadline = r.start.Add(q.timeout)
	err := c.transport.exchange(ctx, r)
	reply := Reply{Duration: max(time.Since(r.start), 1)}
	switch {
	case c.withdraw(r):
		err = c.giveUp(ctx, r, err)
	case r.failure != nil:
		err = r.failure
	default:
		err = reply.read(r)
	}
	if reply.Progress, reply.Logs = r.progress, r.logs; len(r.progress) > 0 {
		reply.FirstProgress = max(r.progressAt.Sub(r.start), 1)
	}

	exchange := Exchange{Start: r.start, Duration: reply.Duration, Method: q.method, Name: q.name, Request: r.message, Response: r.raw}
	failure := reply.Error
	switch outages := &c.client.endpoint.outages; {
	case err != nil:
		failure = c.describe(err, &r.query, r.raw)
		exchange.Error, err = failure.Kind, failure
	case reply.Error != nil:
		reply.Error = c.describe(reply.Error, &r.query, r.raw)
		exchange.Error = reply.Error.Kind
	case outages.Load() != 0:
		outages.Store(0)
	}
	span.End(failure)
	q.observer.trace(exchange)
	return reply, err
}

// giveUp says why a request got no response, and tells the server if that was our choice.
func (c *connection) giveUp(ctx context.Context, r *request, err error) error {
	if ctx.Err() == nil && !errors.Is(err, errDeadline) {
		return err
	}
	// Over modern HTTP, hanging up is the cancellation.
	if r.method != methodInitialize && r.method != methodDiscover && !c.mirrorsHeaders() {
		observer, params := r.observer, fmt.Appendf(nil, `{"requestId":%d,"reason":"the client stopped waiting"}`, r.id)
		c.errand(func() {
			_ = c.deliver(context.Background(), observer, "notifications/cancelled", params, errandTimeout)
		})
	}
	return c.interruption(ctx, err, r.method+prefixed(" ", r.name), r.timeout)
}

// interruption turns a transport's error into a failure.
func (c *connection) interruption(ctx context.Context, err error, what string, timeout time.Duration) error {
	switch {
	case ctx.Err() != nil:
		return result.Stopped(ctx)
	case errors.Is(err, errDeadline):
		return result.Failf(result.KindTimeout, "no answer to %s within %v%s", what, timeout.Round(time.Millisecond), prefixed("; ", c.lastOddity()))
	}
	return err
}

func (c *connection) notify(ctx context.Context, observer *Observer, method string, params []byte, timeout time.Duration) error {
	err := c.whyEnded()
	if err == nil {
		err = c.deliver(ctx, observer, method, params, timeout)
	}
	if err != nil {
		_ = c.whyEnded() // If this was the end, it is being reported now.
		return c.describe(err, &query{method: method, params: params}, nil)
	}
	return nil
}

func (c *connection) deliver(ctx context.Context, observer *Observer, method string, params []byte, timeout time.Duration) error {
	message := jsonrpc.AppendString([]byte(`{"jsonrpc":"2.0","method":`), method)
	if params != nil {
		message = append(append(message, `,"params":`...), params...)
	}
	exchange := Exchange{Start: time.Now(), Method: method, Request: append(message, '}')}
	c.excuseReply()
	err := c.transport.send(ctx, observer, method, exchange.Request, exchange.Start.Add(timeout))
	if exchange.Duration = time.Since(exchange.Start); err != nil {
		err = c.interruption(ctx, err, method, timeout)
		exchange.Error = asFailure(err).Kind
	}
	observer.trace(exchange)
	return err
}

// describe gives a copy of a failure with the call that it concerns, and what the transport knows.
func (c *connection) describe(err error, q *query, response []byte) *result.Failure {
	failure := *asFailure(err)
	arguments := q.arguments
	if arguments == nil {
		arguments = q.params
	}
	failure.Call = &result.Call{
		Server: c.client.endpoint.server.Name, Method: q.method, Name: q.name,
		Arguments: result.Shorten(arguments, callBytes), Reply: result.Shorten(response, callBytes),
	}
	if pipes, ok := c.transport.(*stdioTransport); ok {
		pipes.diagnose(&failure)
	}
	if failure.Stderr == nil {
		failure.Stderr = proc.StderrAt(c.client.endpoint.server.URL)
	}
	return &failure
}

func asFailure(err error) *result.Failure { return result.AsFailure(err, result.KindConnect) }

func isKind(err error, kinds ...result.Kind) bool {
	return err != nil && slices.Contains(kinds, asFailure(err).Kind)
}

func violation(format string, args ...any) *result.Failure {
	return result.Failf(result.KindProtocol, format, args...)
}

func quote(text []byte) string { return result.Shorten(text, quotedBytes) }

// prefixed gives nothing for an empty text.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
