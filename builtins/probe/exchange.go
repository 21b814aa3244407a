package probe

import (
	"cmp"
	"context"
	"sync"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script/jsonvalue"
)

const (
	// startupPatience is added to the wait for the first reply, unless the server has its own startup timeout.
	startupPatience = 30 * time.Second
	// mostReceived bounds the messages that an exchange keeps.
	mostReceived = 10_000
)

// conversation is a link, with all that has come over it.
type conversation struct {
	link *wire.Link

	mu       sync.Mutex
	received []string
	// awaited is the id of the request whose reply goes to replies.
	awaited string
	replies chan wire.Delivery
}

func (v *conversation) receive(delivery wire.Delivery) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if delivery.Broken == nil && len(v.received) < mostReceived {
		v.received = append(v.received, string(delivery.Data))
	}
	// An id that has become a string is a fault for the check of replies to report, and still shows what the reply answers.
	id := string(jsonrpc.Get(delivery.Data, "id"))
	isReply := (id == v.awaited || id == `"`+v.awaited+`"`) && jsonrpc.Get(delivery.Data, "method") == nil
	if v.awaited != "" && (isReply || delivery.For == v.awaited && (delivery.Status != 0 || delivery.Broken != nil)) {
		v.awaited = ""
		v.replies <- delivery
	}
}

// say gives the reply to a request, and nothing for any other message.
func (v *conversation) say(ctx context.Context, message []byte, patience time.Duration) (reply wire.Delivery, err error) {
	id, method := string(jsonrpc.Get(message, "id")), jsonrpc.String(jsonrpc.Get(message, "method"))
	v.mu.Lock()
	v.awaited = id
	v.mu.Unlock()
	if _, err := v.link.Send(message); err != nil || id == "" {
		return reply, err
	}
	select {
	case reply = <-v.replies:
	case <-v.link.Done():
		if len(v.replies) == 0 {
			return reply, v.link.Err()
		}
		reply = <-v.replies
	case <-time.After(patience):
		return reply, result.Failf(result.KindTimeout, "the server did not answer %s within %s", method, patience).
			WithHint("answer every request, with a result or an error, under the request's own id")
	case <-ctx.Done():
		return reply, result.Stopped(ctx)
	}
	return reply, reply.Broken
}

func exchange(c *api.Call) (starlark.Value, error) {
	if err := c.Scope.RefuseIfConfined("send raw messages"); err != nil {
		return nil, err
	}
	s, connection, grace := c.Scope, clientOf(c), c.Arg("end_input").Timeout()
	server := connection.Client.Server()
	var messages [][]byte
	for _, message := range c.Arg("messages").Rows() {
		messages = append(messages, c.Arg("messages").Part(message).JSON(nil))
	}
	if grace > 0 && !server.IsStdio() {
		return nil, c.Errorf("end_input needs a server that is a process")
	}
	if err := s.Exercise("a call"); err != nil {
		return nil, err
	}
	v := &conversation{replies: make(chan wire.Delivery, 1)}
	var err error
	if v.link, err = connection.Client.Endpoint().OpenLink(v.receive, nil); err != nil {
		return nil, err
	}
	defer v.link.Close()

	var replies []starlark.Value
	patience := server.CallTimeout() + cmp.Or(server.StartupTimeout, startupPatience)
	for _, message := range messages {
		start := time.Now()
		reply, err := v.say(s.Ctx, message, patience)
		trace(c, start, message, reply.Data)
		if err != nil {
			return nil, err
		}
		if jsonrpc.Get(message, "id") != nil {
			patience = server.CallTimeout()
			fields := starlark.StringDict{"status": starlark.None, "text": starlark.String(reply.Data), "data": decoded(reply.Data)}
			if reply.Status != 0 {
				fields["status"] = starlark.MakeInt(reply.Status)
			}
			replies = append(replies, api.Struct(fields))
		}
	}
	var exited starlark.Value = starlark.None
	if grace > 0 {
		if exited = starlark.Bool(v.link.EndInput(s.Ctx, grace)); exited == starlark.True {
			<-v.link.Done() // Its last words count too.
		}
	}
	v.link.Close()
	return api.Struct(starlark.StringDict{"replies": starlark.NewList(replies), "received": api.Strings(v.received), "exited": exited}), nil
}

// trace puts a message and its reply in the test's report.
func trace(c *api.Call, start time.Time, message, reply []byte) {
	if observer := c.Scope.Observer(clientOf(c)); observer != nil && observer.Trace != nil {
		observer.Trace(wire.Exchange{
			Start: start, Duration: time.Since(start), Method: jsonrpc.String(jsonrpc.Get(message, "method")), Request: message, Response: reply,
		})
	}
}

// decoded gives None for what is not JSON.
func decoded(text []byte) starlark.Value {
	if value, err := jsonvalue.Decode(text); err == nil {
		return value
	}
	return starlark.None
}
