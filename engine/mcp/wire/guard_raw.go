package wire

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"mcpe2e/engine/mcp/wire/jsonrpc"
)

// checkRaw applies the guard to a message that the caller wrote itself. It refuses whatever a
// server could read in another way than we do. The client is used only to list the tools.
func (c *Client) checkRaw(ctx context.Context, observer *Observer, text []byte) error {
	guard := c.endpoint.server.Guard
	if guard == nil || !bytes.Contains(text, []byte("{")) {
		return nil
	}
	text = bytes.TrimSpace(text)
	// Over stdio, each line of a message is a message of its own.
	if jsonrpc.Check(text) != nil || c.endpoint.server.IsStdio() && bytes.ContainsAny(text, "\r\n") {
		return guard.refuse("send a message that is not one line of valid JSON")
	}
	for _, message := range messagesIn(text) {
		method, methodIsClear := soleMember(message, "method")
		params, paramsAreClear := soleMember(message, "params")
		switch {
		case !jsonrpc.IsObject(message) || !methodIsClear || !paramsAreClear:
			return guard.refuse("send a message that servers could read in different ways")
		case method == nil: // It is a reply to the server.
		default:
			if err := c.check(ctx, observer, jsonrpc.String(method), soleName(params)); err != nil {
				return err
			}
		}
	}
	return nil
}

// messagesIn returns the items of a batch, or else the text itself.
func messagesIn(text []byte) [][]byte {
	if jsonrpc.IsArray(text) {
		return slices.Collect(jsonrpc.Items(text))
	}
	return [][]byte{text}
}

// CheckBody refuses the body of a plain HTTP request that is a call of a tool. No list of tools
// is at hand for such a request, so only the tools of Allow pass. A nil guard allows all.
func (g *Guard) CheckBody(body []byte) error {
	if g == nil {
		return nil
	}
	for _, message := range messagesIn(bytes.TrimSpace(body)) {
		tool := soleName(jsonrpc.Get(message, "params"))
		if jsonrpc.String(jsonrpc.Get(message, "method")) == methodCallTool && !slices.Contains(g.Allow, tool) {
			return g.refuse("call %q outside a connection, which could tell whether it is marked read-only", tool)
		}
	}
	return nil
}

// Reject answers each request of a message that the guard refused with an error, in the server's place.
func (l *Link) Reject(text []byte, refusal Refusal) {
	l.read(func() {
		for _, message := range messagesIn(bytes.TrimSpace(text)) {
			if id := jsonrpc.Get(message, "id"); !jsonrpc.IsAbsent(id) {
				reason := jsonrpc.AppendString(nil, "mcpe2e: "+refusal.Message)
				l.receive(Delivery{Data: fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32600,"message":%s}}`, id, reason)})
			}
		}
	})
}
