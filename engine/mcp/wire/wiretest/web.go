package wiretest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"mcpe2e/engine/mcp/wire"
)

// Serve runs a handler on loopback until the test ends.
func Serve(t testing.TB, handler http.Handler) wire.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return wire.Server{URL: server.URL + "/mcp"}
}

// Respond sends a whole HTTP response.
func (m *Message) Respond(status int, contentType, body string) {
	m.W.Header().Set("Content-Type", contentType)
	m.W.WriteHeader(status)
	_, _ = io.WriteString(m.W, body)
}

// Stream sends text as part of an event stream, at once.
func (m *Message) Stream(text string) {
	m.W.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(m.W, text)
	_ = http.NewResponseController(m.W).Flush()
}

// Hang returns when the client hangs up.
func (m *Message) Hang() { <-m.R.Context().Done() }

// Handler serves Streamable HTTP. A lone reply is JSON; several messages make an event stream.
func (b Behaviour) Handler() http.Handler {
	answers := make(chan string, answerBacklog)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m := &Message{W: w, R: r, answers: answers}
		m.send = func(text string, last bool) {
			if last && w.Header().Get("Content-Type") == "" {
				m.Respond(http.StatusOK, "application/json", text)
			} else {
				m.Stream("data: " + text + "\n\n")
			}
		}
		switch body, _ := io.ReadAll(r.Body); {
		case r.Method == http.MethodPost:
			b.handle(body, m)
		case b.On[r.Method] != nil:
			b.On[r.Method](m)
		default:
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	})
}

// SSEHandler serves the older HTTP+SSE.
func (b Behaviour) SSEHandler() http.Handler {
	var streams sync.Map
	var opened atomic.Int64
	answers := make(chan string, answerBacklog)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /mcp", func(w http.ResponseWriter, r *http.Request) {
		stream, id, outbox := &Message{W: w, R: r}, strconv.FormatInt(opened.Add(1), 10), make(chan string, answerBacklog)
		if b.On[r.Method] != nil {
			b.On[r.Method](stream)
			return
		}
		streams.Store(id, outbox)
		defer streams.Delete(id)
		stream.Stream(fmt.Sprintf("event: endpoint\ndata: /messages?session=%s\n\n", id))
		for {
			select {
			case text := <-outbox:
				stream.Stream("event: message\ndata: " + text + "\n\n")
			case <-r.Context().Done():
				return
			}
		}
	})
	mux.HandleFunc("POST /messages", func(w http.ResponseWriter, r *http.Request) {
		outbox, open := streams.Load(r.URL.Query().Get("session"))
		if !open {
			http.NotFound(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		b.handle(body, &Message{answers: answers, send: func(text string, _ bool) { outbox.(chan string) <- text }})
		w.WriteHeader(http.StatusAccepted)
	})
	return mux
}
