package proxy

import (
	"context"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire"
)

// stream is one HTTP response: a JSON body where the reply is all there is to send, and otherwise events.
type stream struct {
	// ids are those of the requests that it answers, and token their progress token, as JSON.
	ids        []string
	token      string
	subscribes bool
	// incomplete marks a request that lacks some of the metadata that its revision demands.
	incomplete bool
	// restore is set for a request without a session, and undoes its aliases.
	restore func([]byte) []byte

	early    []outgoing
	messages chan outgoing
	gone     chan struct{}

	w     http.ResponseWriter
	begun bool
}

func newStream(w http.ResponseWriter) *stream {
	return &stream{w: w, messages: make(chan outgoing), gone: make(chan struct{})}
}

func (s *stream) isGone() bool {
	select {
	case <-s.gone:
		return true
	default:
		return false
	}
}

func (s *stream) begin() {
	if !s.begun {
		s.begun = true
		s.w.Header().Set("Content-Type", "text/event-stream")
		s.w.Header().Set("Cache-Control", "no-cache")
		s.flush()
	}
}

// flush ignores its error, as do the writes: the request's context tells of a client that has gone.
func (s *stream) flush() { _ = http.NewResponseController(s.w).Flush() }

// relay writes messages until every request has its answer, which it reports, or either side has gone.
func (s *stream) relay(ctx context.Context, from *session) bool {
	for _, o := range s.early {
		s.write(o)
	}
	for answered := 0; answered == 0 || answered < len(s.ids); {
		select {
		case o := <-s.messages:
			if s.write(o); o.answers != "" {
				answered++
			}
		case <-from.done:
			if !s.begun {
				refuse(s.w, http.StatusBadGateway, codeNoReply, from.link.Err().Error())
			}
			return false
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func (s *stream) write(o outgoing) {
	if s.restore != nil {
		o.Data = s.restore(o.Data)
	}
	switch {
	case o.Broken != nil && !s.begun:
		s.begun = true
		refuse(s.w, http.StatusBadGateway, codeNoReply, o.Broken.Error())
	case o.Status != 0 && !s.begun:
		s.begun = true
		passRefusal(s.w, o.Delivery)
	case o.Broken != nil, o.Status != 0:
		panic(http.ErrAbortHandler)
	case o.cut:
		s.begin()
		fmt.Fprintf(s.w, "event: message\ndata: %s", oneLine(o.Data))
		s.flush()
		panic(http.ErrAbortHandler)
	case o.answers != "" && len(s.ids) == 1 && !s.begun:
		s.w.Header().Set("Content-Type", "application/json")
		s.w.WriteHeader(s.statusOf(o.Data))
		_, _ = s.w.Write(o.Data)
	default:
		s.begin()
		fmt.Fprintf(s.w, "event: message\ndata: %s\n\n", oneLine(o.Data))
		s.flush()
	}
}

// statusOf gives the status that a reply must have. Only the revisions without sessions tie one to an error.
func (s *stream) statusOf(reply []byte) int {
	switch code := gjson.GetBytes(reply, "error.code").Int(); {
	case s.restore != nil && code == -32601:
		return http.StatusNotFound
	case s.restore != nil && -32022 <= code && code <= codeHeaderMismatch, s.incomplete && code == -32602:
		return http.StatusBadRequest
	default:
		return http.StatusOK
	}
}

func passRefusal(w http.ResponseWriter, refusal wire.Delivery) {
	w.Header().Del(sessionHeader)
	for _, name := range []string{"Content-Type", "Retry-After", "Www-Authenticate"} {
		w.Header()[name] = refusal.Header.Values(name)
	}
	w.WriteHeader(refusal.Status)
	_, _ = w.Write(refusal.Data)
}
