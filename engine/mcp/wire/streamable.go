package wire

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/mcp/wire/jsonrpc"
)

// streamableTransport is Streamable HTTP: a POST for each message, answered with JSON or an event stream.
type streamableTransport struct {
	webClient
	conn      *connection
	listening listeningStream
}

func (t *streamableTransport) start(context.Context, time.Time) error { return nil }

func (t *streamableTransport) exchange(ctx context.Context, r *request) error {
	post := t.newRequest(http.MethodPost, r.deadline)
	post.body, post.scratch, post.paramLines = r.message, &r.scratch, r.header
	post.method, post.name, post.revision, post.modern = r.method, r.name, r.statedRevision(), r.revision == modernRevision
	// The official clients accept compression, and a proxy that compresses holds their progress back.
	post.acceptsGzip = t.conn.client.options.Progress
	response, err := t.do(ctx, &post)
	if err != nil {
		return err
	}
	r.start = r.start.Add(response.Waited)
	if r.method == methodInitialize && succeeded(response) && post.revision == "" {
		t.keepSession(r.observer, response, post.route)
	}
	if isEventStream(response) {
		return t.follow(ctx, r, &post, response)
	}
	defer response.Close()
	if !succeeded(response) {
		return t.readRefusal(r, &post, response)
	}
	return t.readJSON(r, &post, response)
}

func (t *streamableTransport) readJSON(r *request, post *webRequest, response *http1.Response) (err error) {
	if r.scratch, err = response.AppendBody(r.scratch[:0], t.endpoint.messageLimit()); err != nil {
		return post.readFailure(t.endpoint, err)
	}
	body := bytes.TrimSpace(r.scratch)
	if start := bytes.TrimPrefix(body, byteOrderMark); jsonrpc.IsObject(start) || jsonrpc.IsArray(start) {
		t.conn.receive(body, r)
	}
	if !r.settled.Load() {
		return violation("the response to %s holds no JSON-RPC reply: %s", r.method, describeResponse(response, body)).
			WithHint("check that the URL is the MCP endpoint itself, and that no proxy or login page answers instead")
	}
	if string(response.MediaType) != mediaJSON {
		r.observer.warnf("the server sends JSON with content type %q", quote(response.MediaType))
	}
	return nil
}

// readRefusal takes a JSON-RPC error in a 400 or 404 as the server's answer. Any other status is a failure,
// whatever its body, so that an outage cannot pass for an error that a test expects.
func (t *streamableTransport) readRefusal(r *request, post *webRequest, response *http1.Response) error {
	body := bytes.TrimSpace(post.errorBody(response))
	if response.Status == http.StatusBadRequest || response.Status == http.StatusNotFound {
		id, _ := jsonrpc.Integer(jsonrpc.Get(body, "id"))
		code, isError := jsonrpc.Integer(jsonrpc.Get(jsonrpc.Get(body, "error"), "code"))
		answers := isError && (id == r.id && r.method != methodInitialize || codeUnsupportedVersion <= code && code <= codeHeaderMismatch)
		if answers && (post.session == nil || code == codeNoSuchMethod || !lostSession(response.Status, body)) {
			if t.conn.receive(body, r); r.settled.Load() {
				return nil
			}
		}
	}
	return post.statusFailure(t.conn, response, body)
}

func (t *streamableTransport) send(ctx context.Context, observer *Observer, method string, message []byte, deadline time.Time) error {
	post := t.newRequest(http.MethodPost, deadline)
	post.method, post.body = method, message
	response, err := t.do(ctx, &post)
	if err != nil {
		return err
	}
	defer response.Close()
	switch {
	case !succeeded(response):
		return post.statusFailure(t.conn, response, post.errorBody(response))
	case response.Status != http.StatusAccepted:
		observer.warnf("the server answers a message that needs no reply with HTTP %d instead of 202", response.Status)
	}
	return nil
}

func (t *streamableTransport) sendRaw(ctx context.Context, text []byte, deadline time.Time) (RawReply, bool, error) {
	post, message := t.newRequest(http.MethodPost, deadline), bytes.TrimSpace(text)
	post.body, post.method = text, jsonrpc.String(jsonrpc.Get(message, "method"))
	post.name = subject(post.method, jsonrpc.Get(message, "params"))
	response, err := t.do(ctx, &post)
	if err != nil {
		return RawReply{}, false, err
	}
	reply := RawReply{Status: response.Status, Header: t.cookies.exposedHeader(response)}
	if isEventStream(response) {
		reply.Body, err = t.firstReply(ctx, &post, response)
		return reply, false, err
	}
	defer response.Close()
	if reply.Body, err = response.AppendBody(nil, t.endpoint.messageLimit()); len(reply.Body) == 0 {
		reply.Body = nil
	}
	if err != nil {
		err = post.readFailure(t.endpoint, err)
	}
	t.cookies.maskRepeated(reply.Body)
	return reply, false, err
}

func (t *streamableTransport) close() {
	if t.conn.client.abandoned.Load() {
		t.pool.Close()
		return
	}
	t.endSession(t.conn.ended)
}
