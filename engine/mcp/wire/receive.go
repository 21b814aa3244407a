package wire

import (
	"bytes"

	"mcpe2e/engine/mcp/wire/jsonrpc"
)

var byteOrderMark = []byte("\uFEFF")

// observerFor gives who hears of a message. Over Streamable HTTP, owner is the request in whose response it came.
func (c *connection) observerFor(owner *request) *Observer {
	if owner != nil && owner.subscription == nil {
		return owner.observer
	}
	return c.client.observer.Load()
}

// receive takes whatever the server sent as one message. It keeps no part of data.
func (c *connection) receive(data []byte, owner *request) {
	c.cookies.maskRepeated(data)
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
		c.receiveRequest(data, m, owner)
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
