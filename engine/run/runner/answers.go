package runner

import (
	"context"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/mcp/elicit"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// InAnswer is the place of a function that answers a server's question.
const InAnswer Place = "an answer to a server"

// Standing is how a connection answers its server in every call. The zero value has no answers.
type Standing struct {
	// Plan starts afresh in each call that has none of its own.
	Plan *elicit.Plan
	// NoElicitation keeps the connection from declaring that capability.
	NoElicitation bool
	Sampling      starlark.Callable
	// Roots is nil where the capability is not declared.
	Roots []wire.Root

	// Worked is set by a call, read or prompt that could have used the plan, and Asked by one that did.
	Worked, Asked atomic.Bool
}

// Held gives the Starlark values that the connection keeps.
func (c *Connection) Held() []starlark.Value {
	if c.Standing == nil {
		return nil
	}
	return append(c.Standing.Plan.Functions(), c.Standing.Sampling)
}

// ConnectAnswering is Connect for a connection with standing answers, which may be nil.
func (s *Scope) ConnectAnswering(server *Server, standing *Standing) (*Connection, error) {
	connection, err := s.connectAs(server, wire.Options{Load: s.UnderLoad}, standing)
	if err != nil {
		return nil, err
	}
	if s.Actor.clients.add(connection); standing == nil {
		return connection, nil
	}
	plan := standing.Plan
	// Filters may leave out the tests that would use a plan of the whole file.
	if plan != nil && plan.Kind != elicit.Function && !plan.Satisfied() && s.Owner != &s.File.owner {
		s.Owner.Release(func() error {
			if standing.Worked.Load() && !standing.Asked.Load() {
				return result.Failf(result.KindAssertion, "%s never asked what the client's elicit plan answers: %s", connection.Label, plan).
					WithHint("elicit.optional(plan) allows for that")
			}
			return nil
		})
	}
	return connection, nil
}

// declare adds what a connection from this file tells its server that it can do. A server must know at the
// handshake, before any call shows its plan, and may offer other tools once it does. So elicitation is declared
// by the scripts that mention it, and by no others.
func (f *File) declare(options wire.Options, standing *Standing) wire.Options {
	names := f.names()
	options.Elicitation = names["elicit"]
	options.ListChanges = !options.Load && (names["wait_for"] || names["notifications"])
	if standing != nil {
		options.Elicitation = standing.Plan != nil || options.Elicitation && !standing.NoElicitation
		options.Sampling, options.Roots = standing.Sampling != nil, standing.Roots
	}
	return options
}

// Caller calls the script's functions from any goroutine, each on a thread of its own.
type Caller struct{ scope Scope }

// Caller must be asked for on the scope's own goroutine.
func (s *Scope) Caller() *Caller { return &Caller{*s} }

// Call calls fn. Unless that is frozen, the scope's own thread must be waiting meanwhile.
func (c *Caller) Call(ctx context.Context, fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	scope := c.scope.fork(ctx, InAnswer)
	defer scope.thread.Close()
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
