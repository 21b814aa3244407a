package runner

import (
	"context"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

// InAnswer is the place of a function that answers a server's question.
const InAnswer Place = "an answer to a server"

// Caller calls the script's functions from any goroutine, each on a thread of its own.
type Caller struct{ scope Scope }

// Caller returns a Caller for the scope. It must be called on the scope's own goroutine.
func (s *Scope) Caller() *Caller { return &Caller{*s} }

// Call calls fn. Unless that is frozen, the scope's own thread must be waiting meanwhile.
func (c *Caller) Call(ctx context.Context, fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	scope := c.scope.Fork(ctx, InAnswer)
	defer scope.Close()
	scope.Catching = nil
	value, err := scope.Call(fn, args...)
	if err == nil || EndsTest(err) {
		return value, err
	}
	failure := scope.Explain(err)
	// It must not pass for the error that a test expects of the call that asked.
	if failure.Kind == result.KindToolError || failure.Kind == result.KindRPCError {
		failure.Kind, failure.Message = result.KindScript, "a call inside "+fn.Name()+" failed: "+failure.Message
	}
	return nil, failure
}
