package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/mcp/wire/sse"
	"mcpe2e/engine/result"
)

// linkRetry is how long a link waits to reopen a stream, unless the server says otherwise.
const linkRetry = 500 * time.Millisecond

// webLink is a Link over HTTP. It reads in the messages what their headers must say.
type webLink struct {
	*Link
	pool http1.Pool

	state    sync.Mutex
	session  *webSession
	revision string
	// inbox is where to POST, once the server has turned out to speak HTTP+SSE.
	inbox *http1.Route
	// inFlight holds the requests that are cancelled by closing their response, by id.
	inFlight map[string]context.CancelFunc
	marked   map[string]*listedTool
}

func (l *webLink) newRequest(verb string, message []byte) webRequest {
	l.state.Lock()
	defer l.state.Unlock()
	r := webRequest{verb: verb, route: cmp.Or(l.inbox, l.endpoint.web.home), body: message, session: l.session, revision: l.revision}
	params := jsonrpc.Get(message, "params")
	r.method = jsonrpc.String(jsonrpc.Get(message, "method"))
	if stated := jsonrpc.String(jsonrpc.Get(jsonrpc.Get(params, "_meta"), metaPrefix+"protocolVersion")); stated != "" {
		r.revision, r.modern, r.name = stated, true, subject(r.method, params)
		if r.method == methodCallTool {
			r.paramLines = l.marked[r.name].headersFor(jsonrpc.Get(params, "arguments"))
		}
	}
	return r
}

func (l *webLink) send(message []byte) (*Delivery, error) {
	post, id := l.newRequest(http.MethodPost, message), string(jsonrpc.Get(message, "id"))
	if jsonrpc.IsObject(message) && (id == "" || post.method == "") {
		return l.tell(&post)
	}
	ctx, cancel := context.WithCancel(l.ctx)
	if post.modern {
		l.state.Lock()
		l.inFlight[id] = cancel
		l.state.Unlock()
	}
	l.read(func() {
		defer cancel()
		err := l.ask(ctx, &post, id)
		l.state.Lock()
		delete(l.inFlight, id)
		l.state.Unlock()
		if err != nil && ctx.Err() == nil {
			l.receive(Delivery{For: id, Broken: err})
		}
	})
	return nil, nil
}

// tell sends a notification or a response.
func (l *webLink) tell(post *webRequest) (*Delivery, error) {
	if post.method == "notifications/cancelled" {
		l.state.Lock()
		cancel, stateless := l.inFlight[string(jsonrpc.Get(jsonrpc.Get(post.body, "params"), "requestId"))], l.revision == ""
		l.state.Unlock()
		if cancel != nil {
			cancel()
		}
		if cancel != nil || stateless {
			return nil, nil
		}
	}
	post.deadline = time.Now().Add(l.endpoint.server.CallTimeout())
	response, err := l.endpoint.web.do(l.ctx, &l.pool, post)
	if err != nil {
		return nil, err
	}
	defer response.Close()
	if !succeeded(response) {
		return &Delivery{Status: response.Status, Header: response.Header(), Data: post.errorBody(response)}, nil
	}
	if post.method == methodInitialized && !l.speaksSSE() {
		opened := make(chan struct{})
		l.read(func() { l.listen(sync.OnceFunc(func() { close(opened) })) })
		await(opened, flushGrace)
	}
	return nil, nil
}

func (l *webLink) speaksSSE() bool {
	l.state.Lock()
	defer l.state.Unlock()
	return l.inbox != nil
}

// ask sends a request and delivers its response.
func (l *webLink) ask(ctx context.Context, post *webRequest, id string) error {
	response, err := l.endpoint.web.do(ctx, &l.pool, post)
	if err != nil {
		return err
	}
	defer response.Close()
	switch {
	case !succeeded(response):
		refusal := Delivery{For: id, Status: response.Status, Header: response.Header(), Data: post.errorBody(response)}
		if l.maySpeakSSE(post, response.Status) && l.openOldStream() {
			return l.ask(ctx, new(l.newRequest(http.MethodPost, post.body)), id)
		}
		l.receive(refusal)
		if refusal.Status == http.StatusNotFound && post.session != nil {
			l.end(result.Failf(result.KindSessionLost, "the server no longer knows the session"))
		}
		return nil
	case l.speaksSSE():
		return nil
	}
	if session := response.Get("Mcp-Session-Id"); post.method == methodInitialize && session != "" {
		l.state.Lock()
		l.session = &webSession{session, post.route.Origin}
		l.state.Unlock()
	}
	if isEventStream(response) {
		return l.follow(ctx, post, response, id)
	}
	body, err := response.AppendBody(nil, l.endpoint.messageLimit())
	if err != nil {
		return post.readFailure(l.endpoint, err)
	}
	if !l.deliver(bytes.TrimSpace(body), id) {
		return violation("the server's response (HTTP %d) holds no reply", response.Status)
	}
	return nil
}

// deliver notes what later headers depend on, and passes a message on. It reports whether that was a reply.
func (l *webLink) deliver(message []byte, id string) bool {
	outcome := jsonrpc.Get(message, "result")
	l.state.Lock()
	if l.revision == "" && jsonrpc.Get(outcome, "capabilities") != nil {
		l.revision = jsonrpc.String(jsonrpc.Get(outcome, "protocolVersion"))
	}
	for tool := range jsonrpc.Items(jsonrpc.Get(outcome, "tools")) {
		marks, _ := findMarks(jsonrpc.Get(tool, "inputSchema")) // An invalid mark is the client's to judge.
		l.marked[jsonrpc.String(jsonrpc.Get(tool, "name"))] = &listedTool{marks: marks}
	}
	l.state.Unlock()
	if len(message) > 0 {
		l.receive(Delivery{Data: bytes.Clone(message), For: id})
	}
	return outcome != nil || jsonrpc.Get(message, "error") != nil || jsonrpc.IsArray(message)
}

// follow delivers a stream up to its reply, and resumes it where the server has made that possible.
func (l *webLink) follow(ctx context.Context, post *webRequest, response *http1.Response, id string) error {
	var at sse.Position
	for {
		from := at.LastID
		replied, err := l.relayEvents(response, &at, id)
		switch {
		case replied:
			return nil
		case errors.Is(err, sse.ErrTooLarge):
			return l.endpoint.tooLarge()
		case post.modern, at.LastID == "", at.LastID == from && !errors.Is(err, io.EOF), !sleep(ctx, cmp.Or(at.Retry, linkRetry)):
			return result.Failf(result.KindConnect, "the server's stream ended before the reply")
		}
		if response, err = l.openStream(ctx, at.LastID); err != nil {
			return err
		}
		defer response.Close()
	}
}

// relayEvents delivers events until the stream ends or, if it is a request's, has brought the reply.
func (l *webLink) relayEvents(stream io.Reader, at *sse.Position, id string) (replied bool, err error) {
	events := sse.NewReader(stream, l.endpoint.messageLimit(), *at)
	defer events.Release()
	for !replied || id == "" {
		event, err := events.Next()
		if *at = events.Position(); err != nil {
			return replied, err
		}
		if !event.Unfinished || jsonrpc.Check(event.Data) == nil {
			replied = l.deliver(event.Data, id) || replied
		}
	}
	return true, nil
}

func (l *webLink) openStream(ctx context.Context, lastEventID string) (*http1.Response, error) {
	get := l.newRequest(http.MethodGet, nil)
	get.lastEventID = lastEventID
	response, err := l.endpoint.web.do(ctx, &l.pool, &get)
	if err == nil && !isEventStream(response) {
		defer response.Close()
		return nil, result.Failf(result.KindConnect, "the server opened no event stream: HTTP %d", response.Status)
	}
	return response, err
}

// listen delivers what belongs to no request, for as long as the server offers a stream of that.
func (l *webLink) listen(opened func()) {
	var at sse.Position
	for again := true; again; again = sleep(l.ctx, cmp.Or(at.Retry, linkRetry)) {
		response, err := l.openStream(l.ctx, at.LastID)
		if opened(); err != nil {
			return
		}
		_, _ = l.relayEvents(response, &at, "") // However it ends, it is opened again.
		response.Close()
	}
}

func (l *webLink) maySpeakSSE(post *webRequest, status int) bool {
	return post.method == methodInitialize && l.endpoint.server.Transport != transportHTTP && !l.speaksSSE() &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, status)
}

// openOldStream reports whether the server speaks HTTP+SSE. If so, the link lasts as long as the stream.
func (l *webLink) openOldStream() bool {
	response, err := l.openStream(l.ctx, "")
	if err != nil {
		return false
	}
	events, old := sse.NewReader(response, l.endpoint.messageLimit(), sse.Position{}), sseTransport{web: l.endpoint.web}
	response.SetDeadline(time.Now().Add(endpointPatience))
	if old.readInbox(events, l.endpoint.web.home) != nil {
		response.Close()
		return false
	}
	response.SetDeadline(time.Time{})
	l.state.Lock()
	l.inbox = old.inbox
	l.state.Unlock()
	l.read(func() {
		defer response.Close()
		for event, err := events.Next(); err == nil; event, err = events.Next() {
			l.deliver(event.Data, "")
		}
		l.end(result.Failf(result.KindSessionLost, "the server ended the session's event stream"))
	})
	return true
}

func (l *webLink) close() {
	defer l.pool.Close()
	if request := l.newRequest(http.MethodDelete, nil); request.session != nil && !isKind(l.Err(), result.KindSessionLost) {
		request.deadline = time.Now().Add(errandTimeout)
		if response, err := l.endpoint.web.do(context.Background(), &l.pool, &request); err == nil {
			response.Close()
		}
	}
}
