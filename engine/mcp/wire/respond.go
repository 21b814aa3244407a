package wire

import (
	"context"
	"fmt"
	"time"

	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// claimInquiry finds who is to answer a question, and makes its call wait for that.
func (c *connection) claimInquiry(owner *request) (found *inquiry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if owner != nil {
		found = owner.inquiry
	} else {
		for i := range c.inquiries {
			if found == nil || i.Exclusive {
				found = i
			}
		}
	}
	if found == nil || !found.admit() {
		return nil
	}
	found.answering.Add(1)
	return found
}

// failAsker fails the call that a question belongs to, and reports false where that is not known.
func (c *connection) failAsker(owner *request, failure *result.Failure) bool {
	if owner != nil {
		return c.fail(owner.id, failure)
	}
	var working []int64
	c.mu.Lock()
	for id, r := range c.pending {
		if isWork(r.method) || r.method == methodTaskResult {
			working = append(working, id)
		}
	}
	c.mu.Unlock()
	return len(working) == 1 && c.fail(working[0], failure)
}

// receiveRequest is the one place where the server's own requests are answered.
func (c *connection) receiveRequest(data []byte, m jsonrpc.Message, owner *request) {
	observer, method, options := c.observerFor(owner), jsonrpc.String(m.Method), c.client.options
	exchange := Exchange{Start: time.Now(), FromServer: true, Method: method, Request: data}
	if c.revision() == modernRevision {
		observer.warnf("the server sends requests of its own, which revision %s forbids", modernRevision)
	}
	var answer []byte
	refusal := codeNoSuchMethod
	switch {
	case method == "ping":
		answer = noArguments
	case method != methodElicit && method != methodSample && method != methodRoots:
	case !options.declares(method):
		observer.warnf("the server sent %s although the client did not declare that capability", method)
	case method == methodRoots:
		answer = options.listRoots()
	default:
		if i := c.claimInquiry(owner); i != nil {
			go func() {
				defer i.answering.Done()
				answer, _ := i.answer(method, Question{Params: m.Params}) // The inquiry keeps the failure.
				c.respond(i.ctx, i.observer, exchange, m.ID, answer, codeInternal)
			}()
			return
		}
		refusal = codeInternal
		if failure := unanswerable(method, m.Params); !c.failAsker(owner, failure) {
			observer.warnf("the server sent %s while no call could answer it", method)
		}
	}
	accepted := c.errand(func() {
		ctx, stop := context.WithTimeout(context.Background(), errandTimeout)
		defer stop()
		c.respond(ctx, observer, exchange, m.ID, answer, refusal)
	})
	if !accepted {
		observer.warnf("the server sent more than %d requests at once, and the rest went unanswered", maxErrands)
	}
}

// respond sends the answer or, where that is nil, an error with the code.
func (c *connection) respond(ctx context.Context, observer *Observer, exchange Exchange, id, answer []byte, code int) {
	exchange.Response = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, answer)
	if answer == nil {
		message := "Method not found"
		if code == codeInternal {
			message = "The client has no answer"
		}
		exchange.Response = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, id, code, message)
		exchange.Error = result.KindRPCError
	}
	err := c.transport.send(ctx, observer, "", exchange.Response, time.Now().Add(c.client.endpoint.server.CallTimeout()))
	if err != nil && !isClosed(c.over) {
		c.noteOddity(fmt.Sprintf("the server did not take our answer to its %s request: %v", exchange.Method, err))
	}
	exchange.Duration = time.Since(exchange.Start)
	observer.trace(exchange)
}
