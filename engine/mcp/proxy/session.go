package proxy

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"mcpe2e/engine/mcp/chaos"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

const (
	methodCancelled = "notifications/cancelled"
	methodListen    = "subscriptions/listen"
)

// envelope is what routing needs of a message. Both members are "" for text that is no message.
type envelope struct{ id, method string }

func envelopeOf(message []byte) envelope {
	id := jsonrpc.Get(message, "id")
	if jsonrpc.IsString(id) {
		id = jsonrpc.AppendString(nil, jsonrpc.String(id)) // Either side may escape it in its own way.
	} else if jsonrpc.IsAbsent(id) {
		id = nil
	}
	return envelope{string(id), jsonrpc.String(jsonrpc.Get(message, "method"))}
}

func (e envelope) isRequest() bool { return e.id != "" && e.method != "" }
func (e envelope) isReply() bool   { return e.id != "" && e.method == "" }

// outgoing is something on its way to the client.
type outgoing struct {
	wire.Delivery
	// answers is the id of the request that this ends, if any.
	answers string
	// cut asks for the stream to be broken off after Data.
	cut bool
}

// session is one link to the server, with the recording and the faults of what crosses it.
type session struct {
	proxy   *Proxy
	number  int
	link    *wire.Link
	deliver func(outgoing)
	// splitsBatches is set where the parts of a batch may have to take different streams.
	splitsBatches bool
	// closing ends when the session is asked to, and done is closed once nothing more will be delivered.
	closing context.Context
	stop    context.CancelFunc
	done    chan struct{}
	delayed sync.WaitGroup

	mu sync.Mutex
	// fates holds those of the requests that await a reply, by id.
	fates map[string]chaos.Fault
}

// open starts a session. deliver is called from any goroutine.
func (p *Proxy) open(deliver func(outgoing), splitsBatches bool) (s *session, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed:
		return nil, result.Failf(result.KindCancelled, "the proxy is closed")
	case p.endpoint.Server().IsStdio() && len(p.sessions) >= MaxProcesses:
		return nil, result.Failf(result.KindSpawn, "the proxy is at its limit of %d sessions", MaxProcesses)
	}
	p.opened++
	s = &session{proxy: p, number: p.opened, deliver: deliver, splitsBatches: splitsBatches, done: make(chan struct{}), fates: map[string]chaos.Fault{}}
	s.closing, s.stop = context.WithCancel(context.Background())
	if s.link, err = p.endpoint.OpenLink(s.receive, p.options.Stderr); err != nil {
		return nil, err
	}
	p.sessions[s] = true
	go func() {
		<-s.link.Done()
		s.delayed.Wait()
		if s.closing.Err() == nil {
			p.fail(s.link.Err())
		}
		close(s.done)
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.sessions, s)
	}()
	return s, nil
}

// send passes a client's message on, as wire.Link.Send does.
func (s *session) send(message []byte) (*wire.Delivery, error) {
	m, params := envelopeOf(message), jsonrpc.Get(message, "params")
	s.mu.Lock()
	if m.method == methodCancelled {
		delete(s.fates, string(jsonrpc.Get(params, "requestId")))
	} else if m.isRequest() && m.method != methodListen {
		s.fates[m.id] = s.proxy.options.Chaos.Throw(m.method, jsonrpc.String(jsonrpc.Get(params, "name")))
	}
	s.mu.Unlock()
	s.proxy.observe(newEntry(s.number, Client, message))
	response, err := s.link.Send(message)
	if refusal, refused := errors.AsType[wire.Refusal](err); refused {
		s.proxy.fail(refusal)
		s.link.Reject(message, refusal)
		return nil, nil
	}
	return response, err
}

func (s *session) receive(delivery wire.Delivery) {
	if batch := delivery.Data; s.splitsBatches && delivery.Status == 0 && jsonrpc.IsObject(bytes.TrimLeft(batch, "[ ")) && jsonrpc.IsArray(batch) && jsonrpc.Check(batch) == nil {
		for delivery.Data = range jsonrpc.Items(batch) {
			s.receive(delivery)
		}
		return
	}
	out := outgoing{Delivery: delivery}
	if m := envelopeOf(delivery.Data); delivery.Status != 0 || delivery.Broken != nil {
		out.answers = delivery.For
	} else if m.isReply() {
		out.answers = m.id
	} else if m.method == "" && jsonrpc.Get(delivery.Data, "error") != nil {
		out.answers = delivery.For
	}
	s.mu.Lock()
	fate := s.fates[out.answers]
	s.mu.Unlock()
	if delivery.Status != 0 || delivery.Broken != nil {
		fate.Kind = "" // There is no reply to spoil.
	}
	if fate.Delay == 0 {
		s.pass(out, fate)
		return
	}
	s.delayed.Go(func() {
		select {
		case <-time.After(fate.Delay):
			s.pass(out, fate)
		case <-s.closing.Done():
		}
	})
}

func (s *session) pass(out outgoing, fate chaos.Fault) {
	entry := newEntry(s.number, Server, out.Data)
	if entry.Status, entry.Fault = out.Status, fate.Kind; out.Broken != nil {
		entry.Text = out.Broken.Error()
	}
	s.proxy.observe(entry)
	// Once the client has the reply it may use the id again.
	s.mu.Lock()
	delete(s.fates, out.answers)
	s.mu.Unlock()
	if fate.Kind != chaos.Drop {
		out.Data, out.cut = fate.Spoil(out.Data, out.answers), fate.Kind == chaos.Cut
		s.deliver(out)
	}
}

// owesReplies reports whether a request still awaits its reply.
func (s *session) owesReplies() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.fates) > 0
}

func (s *session) close() {
	s.stop()
	s.link.Close()
	<-s.done
}
