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
	"sync/atomic"
	"time"

	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/mcp/wire/sse"
	"mcpe2e/engine/result"
)

// webLink is a Link over HTTP. It reads in the messages what their headers must say.
type webLink struct {
	*Link
	client webClient
	// inbox is where to POST, once the server has turned out to speak HTTP+SSE.
	inbox atomic.Pointer[http1.Route]

	state    sync.Mutex
	revision string
	// inFlight holds the requests that are cancelled by closing their response, by id.
	inFlight map[string]context.CancelFunc
	marked   map[string]*listedTool
}

func newWebLink(link *Link) *webLink {
	l := &webLink{Link: link, inFlight: map[string]context.CancelFunc{}, marked: map[string]*listedTool{}}
	l.client.cookies = new(sessionCookies)
	l.client.endpoint, l.client.revision = link.endpoint, func() string {
		l.state.Lock()
		defer l.state.Unlock()
		return l.revision
	}
	return l
}

func (l *webLink) newPost(message []byte) webRequest {
	r := l.client.newRequest(http.MethodPost, time.Time{})
	r.route, r.body, r.modern = cmp.Or(l.inbox.Load(), r.route), message, false
	l.state.Lock()
	defer l.state.Unlock()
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
	post, id := l.newPost(message), string(jsonrpc.Get(message, "id"))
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
	response, err := l.client.do(l.ctx, post)
	if err != nil {
		return nil, err
	}
	defer response.Close()
	if !succeeded(response) {
		return &Delivery{Status: response.Status, Header: l.client.cookies.exposedHeader(response), Data: post.errorBody(response)}, nil
	}
	if post.method == methodInitialized && !l.speaksSSE() {
		answered := make(chan struct{})
		answer := sync.OnceFunc(func() { close(answered) })
		l.read(func() {
			if failure := l.client.keepListening(l.ctx, l.ctx.Done(), func(error) { answer() }, func(event sse.Event) { l.deliverEvent(event, "") }); failure != nil {
				l.end(failure)
			}
		})
		await(answered, flushGrace)
	}
	return nil, nil
}

func (l *webLink) speaksSSE() bool { return l.inbox.Load() != nil }

// ask sends a request and delivers its response.
func (l *webLink) ask(ctx context.Context, post *webRequest, id string) error {
	response, err := l.client.do(ctx, post)
	if err != nil {
		return err
	}
	if succeeded(response) && !l.speaksSSE() {
		if post.method == methodInitialize {
			l.client.keepSession(nil, response, post.route)
		}
		if isEventStream(response) {
			return l.follow(ctx, post, response, id)
		}
	}
	defer response.Close()
	switch {
	case !succeeded(response):
		refusal := Delivery{For: id, Status: response.Status, Header: l.client.cookies.exposedHeader(response), Data: post.errorBody(response)}
		if l.maySpeakSSE(post, response.Status) && l.openOldStream() {
			return l.ask(ctx, new(l.newPost(post.body)), id)
		}
		l.receive(refusal)
		if refusal.Status == http.StatusNotFound && post.session != nil {
			l.end(result.Failf(result.KindSessionLost, "the server no longer knows the session"))
		}
		return nil
	case l.speaksSSE():
		return nil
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
	l.client.cookies.maskRepeated(message)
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

// deliverEvent is deliver for an event, unless that was cut short.
func (l *webLink) deliverEvent(event sse.Event, id string) bool {
	return (!event.Unfinished || jsonrpc.Check(event.Data) == nil) && l.deliver(event.Data, id)
}

// follow delivers a stream up to its reply. A batch has no id and several replies, so its stream is read to the end.
func (l *webLink) follow(ctx context.Context, post *webRequest, response *http1.Response, id string) error {
	err := l.client.followStream(ctx, post, response, func(events *sse.Reader) error {
		for replied := false; !replied || id == ""; {
			event, err := events.Next()
			if err != nil && replied {
				break
			}
			if err != nil {
				return err
			}
			replied = l.deliverEvent(event, id) || replied
		}
		return nil
	}, func(lastEventID string) (*http1.Response, error) { return l.client.openStream(ctx, lastEventID) })
	if errors.Is(err, io.EOF) {
		return result.Failf(result.KindConnect, "the server's stream ended before the reply")
	}
	return err
}

func (l *webLink) maySpeakSSE(post *webRequest, status int) bool {
	return post.method == methodInitialize && l.endpoint.server.Transport != transportHTTP && !l.speaksSSE() &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, status)
}

// openOldStream reports whether the server speaks HTTP+SSE. If so, the link lasts as long as the stream.
func (l *webLink) openOldStream() bool {
	response, err := l.client.openStream(l.ctx, "")
	if err != nil {
		return false
	}
	events := sse.NewReader(response, l.endpoint.messageLimit(), sse.Position{})
	inbox, err := l.client.readInbox(response, events, l.endpoint.web.home)
	if err != nil {
		response.Close()
		return false
	}
	l.inbox.Store(inbox)
	l.read(func() {
		defer response.Close()
		l.end(l.client.readOldStream(events, func(event sse.Event) { l.deliver(event.Data, "") }))
	})
	return true
}
