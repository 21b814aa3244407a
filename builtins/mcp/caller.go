package mcp

import (
	"context"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
)

// inAnswer is the place of a function that answers a server's question.
const inAnswer runner.Place = "an answer to a server"

// caller calls the script's functions from any goroutine, each on a thread of its own.
// It holds a copy of a scope, which must be made on that scope's own goroutine.
type caller struct{ scope runner.Scope }

// Call calls fn. Unless that is frozen, the scope's own thread must be waiting meanwhile.
func (c *caller) Call(ctx context.Context, fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	scope := c.scope.Fork(ctx, inAnswer)
	defer scope.Close()
	scope.Catching = nil
	value, err := scope.Call(fn, args...)
	if err == nil || runner.EndsTest(err) {
		return value, err
	}
	failure := scope.Explain(err)
	// It must not pass for the error that a test expects of the call that asked.
	if failure.Kind == result.KindToolError || failure.Kind == result.KindRPCError {
		failure.Kind, failure.Message = result.KindScript, "a call inside "+fn.Name()+" failed: "+failure.Message
	}
	return nil, failure
}
