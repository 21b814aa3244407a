package wire

import (
	"bytes"
	"context"
	"errors"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// methodRaw stands for a raw message in traces and failures.
const methodRaw = "(raw)"

func (c *connection) sendRaw(ctx context.Context, observer *Observer, text []byte, wait time.Duration) (RawReply, error) {
	c.rawTurn.Lock()
	defer c.rawTurn.Unlock()
	exchange := Exchange{Start: time.Now(), Method: methodRaw, Request: text}
	reply, err := c.exchangeRaw(ctx, text, exchange.Start.Add(wait))
	switch {
	case ctx.Err() != nil:
		err = result.Stopped(ctx)
	case errors.Is(err, errDeadline):
		err = nil
	}
	if err != nil {
		failure := c.describe(err, &query{method: methodRaw, params: text}, nil)
		exchange.Error, err = failure.Kind, failure
	}
	exchange.Duration, exchange.Response = time.Since(exchange.Start), reply.Body
	observer.trace(exchange)
	return reply, err
}

func (c *connection) exchangeRaw(ctx context.Context, text []byte, deadline time.Time) (RawReply, error) {
	if err := c.whyEnded(); err != nil {
		return RawReply{}, err
	}
	replies := make(chan []byte, 1)
	id, hasID := jsonrpc.Integer(jsonrpc.Get(bytes.TrimSpace(text), "id"))
	c.mu.Lock()
	c.strays.raw = replies
	delete(c.strays.abandoned, id)
	// No later request may take the id, or a late reply to the raw message would pass for its own.
	c.lastID = max(c.lastID, min(id, 1<<52))
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.strays.raw = nil
		if c.strays.excused++; hasID {
			c.strays.abandon(id)
		}
	}()

	reply, replyFollows, err := c.transport.sendRaw(ctx, text, deadline)
	if err != nil || !replyFollows {
		return reply, err
	}
	select {
	case reply.Body = <-replies:
	case <-time.After(time.Until(deadline)):
	case <-ctx.Done():
	case <-c.over:
		if len(replies) == 0 {
			return reply, c.whyEnded()
		}
		reply.Body = <-replies
	}
	return reply, nil
}

// offerRaw hands a message to a waiting SendRaw, if there is one and no pending request has a claim on it.
func (c *connection) offerRaw(data []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.strays.raw == nil {
		return false
	}
	for item := range jsonrpc.Items(data) {
		if id, _ := jsonrpc.Integer(jsonrpc.Get(item, "id")); c.pending[id] != nil {
			return false
		}
	}
	c.strays.raw <- bytes.Clone(data)
	c.strays.raw = nil
	return true
}
