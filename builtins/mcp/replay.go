package mcp

import (
	"cmp"
	"errors"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/mutation"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script"
)

// replayable makes a request whose answer --mutate can record and change.
func replayable(send func(client, *api.Call) (starlark.Value, error)) func(client, *api.Call) (starlark.Value, error) {
	return func(connection client, c *api.Call) (starlark.Value, error) {
		tape := mutation.TapeOf(c.Scope)
		if tape == nil {
			return send(connection, c)
		}
		settle := func(recorded *mutation.Answer, reply wire.Reply) (starlark.Value, error) {
			return settleReplayed(connection, c, recorded, reply)
		}
		return tape.Request(c.Scope, connection.Label+" "+c.Key(), settle, func() (starlark.Value, *mutation.Answer, error) {
			c.Scope.Latest.Connection = nil
			value, err := send(connection, c)
			return value, recordedAnswer(c, value, err), err
		})
	}
}

// recordedAnswer returns nil unless the request ended in a result or an error of the server's.
func recordedAnswer(c *api.Call, value starlark.Value, err error) *mutation.Answer {
	latest := c.Scope.Latest
	if latest.Connection == nil {
		return nil
	}
	recorded := &mutation.Answer{Server: latest.Connection.Label, Method: latest.Method, Name: cmp.Or(latest.Name, latest.Method), Value: value}
	if got, ok := api.Unwrap[*answer](value); ok && err == nil {
		recorded.Reply = got.Reply
	} else if failure, ok := errors.AsType[*result.Failure](err); ok && (failure.Kind == result.KindToolError || failure.Kind == result.KindRPCError) {
		recorded.Reply = wire.Reply{Result: latest.Reply, Error: failure}
	} else {
		return nil
	}
	if tool := latest.Connection.Client.ListedTool(latest.Name); tool != nil && latest.Method == callMethod {
		recorded.OutputSchema = tool.OutputSchema
	}
	file := script.CallerFile(c.Thread)
	for _, frame := range c.Thread.CallStack() {
		if frame.Pos.Filename() == file {
			recorded.Position = result.Position{File: file, Line: int(frame.Pos.Line)}
		}
	}
	return recorded
}

// settleReplayed holds a reply to what the script expects of it. The server's questions are not asked again.
func settleReplayed(connection client, c *api.Call, recorded *mutation.Answer, reply wire.Reply) (starlark.Value, error) {
	want := expectationOf(connection, c)
	want.dialogue, c.Scope.Latest = nil, runner.Request{Method: recorded.Method}
	value, err := want.settle(c.Scope, recorded.Name, reply, nil)
	if first, ok := api.Unwrap[*answer](recorded.Value); ok && err == nil {
		replayed, _ := api.Unwrap[*answer](value)
		replayed.dialogue = first.dialogue
	}
	return value, err
}

// replayableConnect is mcp.connect(), which opens nothing in a replay.
func replayableConnect(c *api.Call) (starlark.Value, error) {
	tape := mutation.TapeOf(c.Scope)
	if tape == nil {
		return connect(c)
	}
	value, err := tape.Once(c.Scope, c.Key(), func() (starlark.Value, error) { return connect(c) })
	if connection, ok := api.Unwrap[client](value); ok && tape.Replaying() {
		return tape.StandIn(c.Scope, connection).Value, nil
	}
	return value, err
}
