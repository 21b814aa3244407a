package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

const (
	methodListen       = "subscriptions/listen"
	methodAcknowledged = "notifications/subscriptions/acknowledged"
	// listenTimeout stands for none.
	listenTimeout = 365 * 24 * time.Hour
	// listChanges is the key of the subscription that is about no resource.
	listChanges = ""
)

// subscriptions holds the listen requests of a connection in revision 2026-07-28.
type subscriptions struct {
	mu    sync.Mutex
	byURI map[string]*subscription
}

type subscription struct {
	stop context.CancelFunc
	// accepted holds the filter that the server acknowledged, once acknowledged is closed.
	accepted     []byte
	acknowledged chan struct{}
	// outcome says how the request ended, once ended is closed.
	outcome
	ended chan struct{}
}

// Subscribe asks for notifications/resources/updated about a resource. From then on even a load's client
// keeps notifications. An error that the server answered with is in the Reply.
func (c *Client) Subscribe(ctx context.Context, observer *Observer, uri string) (Reply, error) {
	conn, err := c.connection(ctx, observer)
	if err != nil {
		return Reply{}, err
	}
	c.subscribed.Store(true)
	quoted := jsonrpc.AppendString(nil, uri)
	if conn.revision() != modernRevision {
		conn.listen(expectantPatience)
		return conn.ask(ctx, query{observer: observer, method: "resources/subscribe", name: uri, params: fmt.Appendf(nil, `{"uri":%s}`, quoted)})
	}
	reply, err := conn.subscribe(ctx, observer, uri, fmt.Appendf(nil, `{"resourceSubscriptions":[%s]}`, quoted))
	if err == nil && reply.Error == nil && len(texts(jsonrpc.Get(reply.Result, "resourceSubscriptions"))) == 0 {
		conn.unsubscribe(uri)
		refusal := result.Failf(result.KindRPCError, "the server did not accept a subscription to %s", uri)
		reply.Error = conn.describe(refusal, &query{method: methodListen, name: uri}, reply.Result)
	}
	return reply, err
}

// Unsubscribe undoes Subscribe.
func (c *Client) Unsubscribe(ctx context.Context, observer *Observer, uri string) (Reply, error) {
	conn, err := c.connection(ctx, observer)
	if err != nil {
		return Reply{}, err
	}
	if conn.revision() != modernRevision {
		params := fmt.Appendf(nil, `{"uri":%s}`, jsonrpc.AppendString(nil, uri))
		return conn.ask(ctx, query{observer: observer, method: "resources/unsubscribe", name: uri, params: params})
	}
	start := time.Now()
	conn.unsubscribe(uri)
	return Reply{Result: noArguments, Duration: max(time.Since(start), 1)}, nil
}

// KeepsNotifications is false for a load's client that has not subscribed.
func (c *Client) KeepsNotifications() bool { return !c.load || c.subscribed.Load() }

// hearListChanges asks for what the older revisions send unasked.
func (c *connection) hearListChanges(ctx context.Context, observer *Observer) {
	filter := map[string]bool{}
	for _, list := range []string{"tools", "prompts", "resources"} {
		if string(jsonrpc.Get(jsonrpc.Get(c.session.Load().Capabilities, list), "listChanged")) == "true" {
			filter[list+"ListChanged"] = true
		}
	}
	if len(filter) == 0 {
		return
	}
	encoded, _ := json.Marshal(filter) // Strings and booleans always encode.
	ctx, stop := context.WithTimeout(ctx, 2*probePatience)
	defer stop()
	if reply, err := c.subscribe(ctx, observer, listChanges, encoded); err != nil || reply.Error != nil {
		observer.warnf("the server declares listChanged, but %s failed", methodListen)
	}
}

// subscribe waits for the acknowledgement, and gives the filter that it accepts as the result.
func (c *connection) subscribe(ctx context.Context, observer *Observer, uri string, filter []byte) (Reply, error) {
	q := query{method: methodListen, name: uri, params: fmt.Appendf(nil, `{"notifications":%s}`, filter), timeout: listenTimeout}
	exchange := Exchange{Start: time.Now(), Method: methodListen, Name: uri, Request: q.params}
	s, timeout := c.startListening(q), c.client.endpoint.server.CallTimeout()
	var found outcome
	select {
	case <-s.acknowledged:
		found.Result = s.accepted
	case <-s.ended:
		if found = s.outcome; found.err == nil && found.Error == nil {
			found.err = c.describe(violation("the server ended %s without acknowledging it", methodListen), &q, found.Result)
		}
	case <-time.After(timeout):
		found.err = c.describe(c.interruption(ctx, errDeadline, methodListen, timeout), &q, nil)
	case <-ctx.Done():
		found.err = result.Stopped(ctx)
	}
	if found.err != nil {
		_ = c.whyEnded() // If this was the end, it is being reported now.
		c.unsubscribe(uri)
		exchange.Error = asFailure(found.err).Kind
	}
	found.Duration = max(time.Since(exchange.Start), 1)
	exchange.Duration, exchange.Response = found.Duration, found.Result
	observer.trace(exchange)
	return found.Reply, found.err
}

// startListening sends the request, unless one about the same thing is still pending.
func (c *connection) startListening(q query) *subscription {
	all := &c.subscriptions
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.byURI[q.name]; s != nil && !isClosed(s.ended) {
		return s
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &subscription{stop: stop, acknowledged: make(chan struct{}), ended: make(chan struct{})}
	if all.byURI == nil {
		all.byURI = map[string]*subscription{}
	}
	all.byURI[q.name], q.subscription = s, s
	go func() {
		defer close(s.ended)
		s.Reply, s.err = c.ask(ctx, q)
		if s.err != nil && ctx.Err() == nil && isClosed(s.acknowledged) && !isClosed(c.over) {
			c.client.observer.Load().warnf("a subscription broke off, so notifications may be missing: %v", s.err)
		}
	}()
	return s
}

func (c *connection) unsubscribe(uri string) {
	all := &c.subscriptions
	all.mu.Lock()
	s := all.byURI[uri]
	delete(all.byURI, uri)
	all.mu.Unlock()
	s.end()
}

func (s *subscription) end() {
	if s != nil {
		s.stop()
		<-s.ended
	}
}

// endAll precedes closing, since a server may wait for its pending requests before it exits.
func (all *subscriptions) endAll() {
	all.mu.Lock()
	ending := all.byURI
	all.byURI = nil
	all.mu.Unlock()
	for _, s := range ending {
		s.end()
	}
}

func (c *connection) acknowledge(params []byte, owner *request) {
	id, _ := jsonrpc.Integer(jsonrpc.Get(jsonrpc.Get(params, "_meta"), metaPrefix+"subscriptionId"))
	if owner != nil {
		id = owner.id
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.pending[id]; r != nil && r.subscription != nil && !isClosed(r.subscription.acknowledged) {
		r.subscription.accepted = jsonrpc.Get(params, "notifications")
		close(r.subscription.acknowledged)
	}
}
