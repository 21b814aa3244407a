package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// probePatience is how long server/discover may go unanswered before initialize is tried beside it.
const probePatience = 2 * time.Second

var clientInfo = sync.OnceValue(func() string {
	return fmt.Sprintf(`{"name":"mcpe2e","version":%s}`, jsonrpc.AppendString(nil, ClientVersion))
})

// Session is what a server said of itself.
type Session struct {
	Protocol, Transport, Name, Version, Instructions string
	// Info and Capabilities are JSON objects.
	Info, Capabilities []byte
}

// approach is a way to open a session.
type approach struct {
	transport string
	// revision is the one to offer. If empty, the server is probed for its era.
	revision string
}

// handshake opens one session, trying approaches until one works.
type handshake struct {
	client   *Client
	server   *Server
	observer *Observer
	deadline time.Time
	sse      *sseTransport // if that has been tried
	approach
}

func newHandshake(client *Client, observer *Observer) *handshake {
	server := &client.endpoint.server
	h := &handshake{
		client: client, server: server, observer: observer,
		deadline: time.Now().Add(cmp.Or(server.StartupTimeout, defaultStartupTimeout)),
		approach: approach{cmp.Or(server.Transport, transportHTTP), server.Protocol},
	}
	if server.IsStdio() {
		h.transport = transportStdio
	} else if client.endpoint.web.socket {
		h.transport = transportSocket
	}
	if found := client.endpoint.found.Load(); found != nil {
		h.approach = *found
	}
	return h
}

// errStartOver is the error of an attempt that changed the approach, and needs a fresh connection for it.
var errStartOver = errors.New("the handshake must start over")

func (h *handshake) run(ctx context.Context) (*connection, error) {
	conn, err := h.attempt(ctx)
	if errors.Is(err, errStartOver) {
		// The first try was spent on our own probe, so the server gets its whole time again.
		h.deadline = time.Now().Add(cmp.Or(h.server.StartupTimeout, defaultStartupTimeout))
		conn, err = h.attempt(ctx)
	}
	if h.maySpeakSSE(err) {
		h.transport = transportSSE
		var sseErr error
		// A server that named no endpoint is no SSE server, and its first answer says more.
		if conn, sseErr = h.attempt(ctx); h.sse.named.Load() || ctx.Err() != nil {
			err = sseErr
		}
	}
	if err != nil {
		if isKind(err, result.KindHTTP, result.KindProtocol) {
			h.client.endpoint.found.Store(nil) // The server may have been replaced.
		}
		return nil, err
	}
	h.client.endpoint.found.Store(&approach{h.transport, h.revision})
	return conn, nil
}

func (h *handshake) maySpeakSSE(err error) bool {
	if !isKind(err, result.KindHTTP) || h.transport != transportHTTP || h.server.Transport != "" || h.revision == modernRevision {
		return false
	}
	failure := asFailure(err)
	return failure.Call != nil && failure.Call.Method == methodInitialize &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, failure.Code)
}

func (h *handshake) attempt(ctx context.Context) (*connection, error) {
	conn := newConnection(h.client)
	switch h.transport {
	case transportStdio:
		pipes, err := newStdioTransport(conn)
		if err != nil {
			return nil, err
		}
		conn.transport = pipes
	case transportHTTP:
		conn.transport = &streamableTransport{conn: conn, webClient: conn.newWebClient()}
	case transportSocket:
		conn.transport = &socketTransport{conn: conn}
	case transportSSE:
		h.sse = &sseTransport{conn: conn, webClient: conn.newWebClient()}
		conn.transport = h.sse
		h.revision = cmp.Or(h.revision, newestLegacy)
	}
	var err error = errClosed
	if timeout := h.timeLeft(); h.client.adopt(conn) {
		if err = conn.transport.start(ctx, h.deadline); err != nil {
			err = conn.interruption(ctx, err, "the request for an event stream or a WebSocket", timeout)
		}
	}
	if err == nil {
		err = h.negotiate(ctx, conn)
	}
	if err != nil {
		conn.close()
		return nil, err
	}
	return conn, nil
}

func (h *handshake) timeLeft() time.Duration { return max(time.Until(h.deadline), time.Millisecond) }

// outcome is how a request of the handshake ended.
type outcome struct {
	Reply
	err error
}

func (h *handshake) discover(ctx context.Context, conn *connection) outcome {
	reply, err := conn.ask(ctx, query{observer: h.observer, method: methodDiscover, revision: modernRevision, timeout: h.timeLeft()})
	return outcome{reply, err}
}

func (h *handshake) initialize(ctx context.Context, conn *connection, revision string) outcome {
	params := fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":%s,"clientInfo":%s}`, revision, h.client.capabilities, clientInfo())
	reply, err := conn.ask(ctx, query{observer: h.observer, method: methodInitialize, params: params, timeout: h.timeLeft()})
	return outcome{reply, err}
}

func (h *handshake) negotiate(ctx context.Context, conn *connection) error {
	switch h.revision {
	case "":
		return h.probe(ctx, conn)
	case modernRevision:
		return h.finishModern(conn, h.discover(ctx, conn))
	default:
		return h.finishLegacy(ctx, conn, h.initialize(ctx, conn, h.revision))
	}
}

// offered gives the revisions that the answer to server/discover names.
func (o outcome) offered() []string {
	if o.hasCode(codeUnsupportedVersion) {
		return o.supportedRevisions()
	}
	return texts(jsonrpc.Get(o.Result, "supportedVersions"))
}

// isModern reports whether the answer to server/discover rules the legacy handshake out.
func (o outcome) isModern() bool {
	offered := o.offered()
	return o.hasCode(codeHeaderMismatch) || o.hasCode(codeMissingCapability) ||
		len(offered) > 0 && (o.Error == nil && slices.Contains(offered, modernRevision) || newestLegacyOf(offered) == "")
}

func newestLegacyOf(offered []string) string {
	for _, revision := range slices.Backward(Revisions) {
		if revision != modernRevision && slices.Contains(offered, revision) {
			return revision
		}
	}
	return ""
}

// probe finds the server's era. Legacy servers refuse server/discover in any way, ignore it, or exit on it.
func (h *handshake) probe(ctx context.Context, conn *connection) error {
	probing, stop := context.WithCancel(ctx)
	defer stop()
	answers := make(chan outcome, 1)
	go func() { answers <- h.discover(probing, conn) }()
	var found outcome
	select {
	case found = <-answers:
	case <-time.After(min(probePatience, h.timeLeft()/4)):
		// Silent, or slow to start. In the latter case the probe is answered first, and still counts.
		greetings := make(chan outcome, 1)
		go func() { greetings <- h.initialize(probing, conn, newestLegacy) }()
		var greeting outcome
		select {
		case greeting = <-greetings:
			if greeting.Error != nil {
				// A modern server that handles both at once may get its refusal out first.
				defer time.AfterFunc(2*probePatience, stop).Stop()
			} else {
				stop()
			}
			found = <-answers
		case found = <-answers:
			if found.isModern() {
				stop()
			}
			greeting = <-greetings
		}
		if h.revision = newestLegacy; found.isModern() {
			h.revision = modernRevision
			return errStartOver // This process has seen both eras, and may have settled on the wrong one.
		}
		if h.diedOfProbe(greeting) {
			return errStartOver
		}
		return h.finishLegacy(ctx, conn, greeting)
	}
	switch {
	case found.isModern():
		h.revision = modernRevision
		return h.finishModern(conn, found)
	case ctx.Err() != nil, isKind(found.err, result.KindAuth) && asFailure(found.err).Code == http.StatusUnauthorized:
		return cmp.Or(found.err, error(result.Stopped(ctx)))
	}
	h.revision = cmp.Or(newestLegacyOf(found.offered()), newestLegacy)
	greeting := h.initialize(ctx, conn, h.revision)
	if h.diedOfProbe(greeting) {
		return errStartOver
	}
	return h.finishLegacy(ctx, conn, greeting)
}

func (h *handshake) diedOfProbe(greeting outcome) bool {
	return isKind(greeting.err, result.KindServerExited) || h.transport == transportSocket && isKind(greeting.err, result.KindSessionLost)
}

func (h *handshake) finishModern(conn *connection, found outcome) error {
	offered := found.offered()
	switch {
	case isKind(found.err, result.KindHTTP) && asFailure(found.err).Code == http.StatusBadRequest:
		return h.refusal(asFailure(found.err), "the server does not speak revision %s: %v", modernRevision, found.err)
	case found.err != nil:
		return found.err
	case len(offered) > 0 && !slices.Contains(offered, modernRevision):
		return h.refusal(found.Error, "the server does not speak revision %s; it offers %s", modernRevision, quote([]byte(strings.Join(offered, ", "))))
	case found.Error != nil:
		return h.refusal(found.Error, "the server refused revision %s: error %d: %s", modernRevision, found.Error.Code, quote([]byte(found.Error.Message)))
	case len(offered) == 0:
		return h.refusal(nil, "the server's answer to %s names no revision: %s", methodDiscover, quote(found.Result))
	}
	h.establish(conn, modernRevision, found.Result, jsonrpc.Get(jsonrpc.Get(found.Result, "_meta"), metaPrefix+"serverInfo"))
	return nil
}

// refusal is a protocol failure, never an rpc_error, which a test might be expecting from its call.
func (h *handshake) refusal(cause *result.Failure, format string, args ...any) error {
	failure := violation(format, args...)
	if cause != nil {
		failure.Call, failure.Stderr, failure.Code = cause.Call, cause.Stderr, cause.Code
	}
	if h.server.Protocol != "" {
		failure.Hint = "protocol " + h.server.Protocol + " was requested; remove that setting to use a revision that the server supports"
	}
	return failure
}
