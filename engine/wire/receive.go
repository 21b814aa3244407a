package wire

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/wire/jsonrpc"
)

var byteOrderMark = []byte("\uFEFF")

// observerFor gives who hears of a message. Over Streamable HTTP, owner is the request in whose response it came.
func (c *connection) observerFor(owner *request) *Observer {
	if owner != nil {
		return owner.observer
	}
	return c.client.observer.Load()
}

// receive takes whatever the server sent as one message. It keeps no part of data.
func (c *connection) receive(data []byte, owner *request) {
	if rest, marked := bytes.CutPrefix(data, byteOrderMark); marked {
		c.observerFor(owner).warnf("the server puts a byte order mark before its JSON")
		data = rest
	}
	if err := jsonrpc.Check(data); err != nil {
		c.receiveUnreadable(data, err, owner)
		return
	}
	if !jsonrpc.IsArray(data) || !bytes.Contains(data, []byte(`"jsonrpc"`)) {
		c.dispatch(data, owner)
		return
	}
	if c.offerRaw(data) {
		return
	}
	if revision := c.revision(); revision != batchRevision && revision != "" {
		c.observerFor(owner).warnf("the server sends JSON-RPC batches, which only revision %s allows", batchRevision)
	}
	for item := range jsonrpc.Items(data) {
		c.dispatch(item, owner)
	}
}

func (c *connection) dispatch(data []byte, owner *request) {
	data = bytes.Clone(data)
	m, err := jsonrpc.Split(data)
	hasOutcome := m.Result != nil || m.Error != nil
	switch {
	case err != nil:
		c.receiveUnreadable(data, err, owner)
	case m.Version == nil && (m.ID == nil || !hasOutcome):
		c.noteNoise(data, owner)
	case hasOutcome || m.Method == nil:
		c.receiveResponse(data, m, owner)
	case jsonrpc.IsAbsent(m.ID):
		c.receiveNotification(data, m, owner)
	default:
		c.receiveRequest(data, m, c.observerFor(owner))
	}
}

func (c *connection) receiveResponse(data []byte, m jsonrpc.Message, owner *request) {
	id, _ := jsonrpc.Integer(m.ID)
	// An error with no id in a request's own HTTP response can only be about that request.
	if owner != nil && jsonrpc.IsAbsent(m.ID) && !jsonrpc.IsAbsent(m.Error) {
		id = owner.id
	}
	c.mu.Lock()
	r := c.pending[id]
	claimed := r != nil && (owner == nil || owner == r)
	if claimed {
		c.strays.noteAnswer(id, data)
		r.raw, r.response = data, m
		c.settle(r, nil)
	}
	c.mu.Unlock()
	if !claimed {
		c.receiveStray(data, m, owner)
	}
}

func (c *connection) receiveRequest(data []byte, m jsonrpc.Message, observer *Observer) {
	exchange := Exchange{Start: time.Now(), FromServer: true, Method: jsonrpc.String(m.Method), Request: data}
	if c.revision() == modernRevision {
		observer.warnf("the server sends requests of its own, which revision %s forbids", modernRevision)
	}
	accepted := c.errand(func() {
		var outcome string
		outcome, exchange.Error = answer(observer, exchange.Method)
		exchange.Response = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,%s}`, m.ID, outcome)
		err := c.transport.send(context.Background(), observer, "", exchange.Response, time.Now().Add(errandTimeout))
		if err != nil && !isClosed(c.over) {
			c.noteOddity(fmt.Sprintf("the server did not take our answer to its %s request: %v", exchange.Method, err))
		}
		exchange.Duration = time.Since(exchange.Start)
		observer.trace(exchange)
	})
	if !accepted {
		observer.warnf("the server sent more than %d requests at once, and the rest went unanswered", maxErrands)
	}
}

// clientCapabilities declares what answer can do.
const clientCapabilities = "{}"

// answer is the one place where the server's requests are answered. It gives the response's result or error
// member. It runs on a goroutine of its own, never on a transport's reader.
func answer(observer *Observer, method string) (outcome string, failed result.Kind) {
	switch method {
	case "ping":
		return `"result":{}`, ""
	case "roots/list", "sampling/createMessage", "elicitation/create":
		observer.warnf("the server sent %s although the client did not declare that capability", method)
	}
	return fmt.Sprintf(`"error":{"code":%d,"message":"Method not found"}`, codeNoSuchMethod), result.KindRPCError
}
