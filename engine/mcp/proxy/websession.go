package proxy

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/jsonrpc"
)

const (
	// idleSession is how long a session outlives a client that never ended it.
	idleSession = 10 * time.Minute
	// maxBacklog bounds the messages that wait for the client to open a stream.
	maxBacklog = 1000
)

// Paths into a message, as gjson spells them.
const (
	revisionPath     = `params._meta.io\.modelcontextprotocol/protocolVersion`
	capabilitiesPath = `params._meta.io\.modelcontextprotocol/clientCapabilities`
	askedTokenPath   = "params._meta.progressToken"
	tokenPath        = "params.progressToken"
	subscriptionPath = `params._meta.io\.modelcontextprotocol/subscriptionId`
)

// webSession finds, for each message of the server, the HTTP response that is to carry it.
type webSession struct {
	*session
	idle *time.Timer

	routing sync.Mutex
	// streams are the open responses, oldest first.
	streams []*stream
	backlog []outgoing
	users   int
	// served is set once the server has given a result.
	served    bool
	lastAlias int
	// revision is what the handshake agreed on.
	revision string
}

func (f *front) open() (s *webSession, err error) {
	s = &webSession{}
	if s.session, err = f.proxy.open(s.route, true); err != nil {
		f.proxy.fail(err)
		return nil, err
	}
	s.idle = time.AfterFunc(idleSession, s.close)
	go func() {
		<-s.done
		s.idle.Stop()
	}()
	return s, nil
}

// enter keeps the session from ending for idleness until leave. It reports false if it is ending already.
func (s *webSession) enter() bool {
	s.routing.Lock()
	defer s.routing.Unlock()
	s.users++
	s.idle.Stop()
	return s.closing.Err() == nil && s.link.Err() == nil
}

func (s *webSession) leave() {
	s.routing.Lock()
	defer s.routing.Unlock()
	if s.users--; s.users == 0 && s.link.Err() == nil {
		s.idle.Reset(idleSession)
	}
}

// speaks reports whether a request may name this revision, which is "" where it names none.
func (s *webSession) speaks(revision string) bool {
	s.routing.Lock()
	defer s.routing.Unlock()
	return revision == "" || revision == s.revision || slices.Contains(wire.Revisions, revision)
}

func (s *webSession) closeIfUseless() {
	s.routing.Lock()
	defer s.routing.Unlock()
	if !s.served && s.users == 0 {
		s.stop()
		go s.close()
	}
}

// attach makes a stream one that messages may take, until detach is called.
func (s *webSession) attach(to *stream) (detach func()) {
	s.enter()
	s.routing.Lock()
	defer s.routing.Unlock()
	s.streams = append(s.streams, to)
	if to.restore == nil {
		to.early, s.backlog = s.backlog, nil
	}
	return func() {
		close(to.gone)
		s.routing.Lock()
		s.streams = slices.DeleteFunc(s.streams, func(other *stream) bool { return other == to })
		s.routing.Unlock()
		s.leave()
	}
}

func (s *webSession) route(o outgoing) {
	for to := s.choose(o); to != nil; to = s.choose(o) {
		select {
		case to.messages <- o:
			return
		case <-to.gone:
		}
	}
}

// choose gives the stream for a message, or nil if that has been put aside or has nobody to go to.
func (s *webSession) choose(o outgoing) *stream {
	s.routing.Lock()
	defer s.routing.Unlock()
	if outcome := jsonrpc.Get(o.Data, "result"); !s.served && o.answers != "" && outcome != nil {
		s.served, s.revision = true, jsonrpc.String(jsonrpc.Get(outcome, "protocolVersion"))
	}
	newest := func(fits func(*stream) bool) *stream {
		for _, candidate := range slices.Backward(s.streams) {
			if !candidate.isGone() && fits(candidate) {
				return candidate
			}
		}
		return nil
	}
	owner := func(id string) *stream { return newest(func(c *stream) bool { return slices.Contains(c.ids, id) }) }
	if o.answers != "" {
		return owner(o.answers)
	}
	if id := gjson.GetBytes(o.Data, subscriptionPath).Raw; id != "" {
		return owner(id)
	}
	if token := gjson.GetBytes(o.Data, tokenPath).Raw; token != "" {
		if to := newest(func(c *stream) bool { return c.token == token }); to != nil || s.lastAlias > 0 {
			return to
		}
	}
	if to := owner(o.For); to != nil || s.lastAlias > 0 && o.For != "" {
		return to
	}
	// Over stdio nothing says what a message belongs to. In a call's own stream it keeps its place before the reply.
	if to := newest(func(c *stream) bool { return len(c.ids) > 0 && !c.subscribes }); to != nil {
		return to
	}
	to := newest(func(c *stream) bool { return len(c.ids) == 0 })
	if to == nil && len(s.backlog) < maxBacklog {
		s.backlog = append(s.backlog, o)
	}
	return to
}

// listen serves the stream of what belongs to no request.
func (s *webSession) listen(w http.ResponseWriter, r *http.Request) {
	to := newStream(w)
	defer s.attach(to)()
	to.begin()
	to.relay(r.Context(), s.session)
}

func (s *webSession) post(w http.ResponseWriter, r *http.Request, messages [][]byte) {
	to := newStream(w)
	for _, message := range messages {
		if m := envelopeOf(message); m.isRequest() {
			to.ids, to.token = append(to.ids, m.id), gjson.GetBytes(message, askedTokenPath).Raw
		}
	}
	if len(to.ids) == 0 {
		if s.sendAll(w, messages) {
			w.WriteHeader(http.StatusAccepted)
		}
		return
	}
	s.exchange(r, to, messages)
}

// exchange reports whether the requests have been answered.
func (s *webSession) exchange(r *http.Request, to *stream, messages [][]byte) bool {
	defer s.attach(to)()
	// The server may be unable to read on until somebody takes what it is writing.
	go func() {
		for _, message := range messages {
			if _, err := s.send(message); err != nil {
				return // The session has ended, which the stream will see.
			}
		}
	}()
	return to.relay(r.Context(), s.session)
}

// sendAll passes on messages that are owed no reply. It reports false if it has answered with a failure.
func (s *webSession) sendAll(w http.ResponseWriter, messages [][]byte) bool {
	for _, message := range messages {
		if refusal, err := s.send(message); err != nil {
			refuse(w, http.StatusBadGateway, codeNoReply, err.Error())
			return false
		} else if refusal != nil {
			passRefusal(w, *refusal)
			return false
		}
	}
	return true
}

// postAliased serves a request that has no session. All clients share the server then, so their ids and
// progress tokens, which may be equal, are replaced on the way in and restored on the way out.
func (s *webSession) postAliased(w http.ResponseWriter, r *http.Request, request []byte) {
	s.routing.Lock()
	s.lastAlias++
	alias := strconv.Itoa(s.lastAlias)
	s.routing.Unlock()
	id, token := gjson.GetBytes(request, "id").Raw, gjson.GetBytes(request, askedTokenPath).Raw
	to := newStream(w)
	to.ids, to.token, to.subscribes = []string{alias}, alias, envelopeOf(request).method == methodListen
	to.incomplete = !gjson.GetBytes(request, capabilitiesPath).Exists()
	to.restore = func(message []byte) []byte {
		for _, path := range []string{"id", subscriptionPath, `result._meta.io\.modelcontextprotocol/subscriptionId`, "params.requestId"} {
			message = replace(message, path, alias, id)
		}
		return replace(message, tokenPath, alias, token)
	}
	if !s.exchange(r, to, [][]byte{replace(replace(request, "id", id, alias), askedTokenPath, token, alias)}) {
		// In these revisions to hang up is to cancel. If that cannot be said, the server has gone.
		_, _ = s.send(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%q,"params":{"requestId":%s}}`, methodCancelled, alias))
	}
}

// replace changes the value at a path, if it is the old one.
func replace(message []byte, path, old, with string) []byte {
	found := gjson.GetBytes(message, path)
	if old == "" || with == "" || found.Raw != old || found.Index == 0 {
		return message
	}
	return slices.Concat(message[:found.Index], []byte(with), message[found.Index+len(old):])
}
