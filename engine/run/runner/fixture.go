package runner

import (
	"slices"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
)

// Fixture runs a function on first use, once for the file, and keeps its frozen value or its failure.
type Fixture struct {
	Fn *starlark.Function

	started atomic.Bool
	done    chan struct{}
	value   starlark.Value
	err     error
}

// NewFixture makes a fixture of a function that takes nothing.
func NewFixture(fn *starlark.Function) (*Fixture, error) {
	if _, err := script.Bind(fn); err != nil {
		return nil, result.AsFailure(err, result.KindScript).WithHint("a fixture serves the whole file, so it takes no parameters; open a client in it with mcp.connect()")
	}
	return &Fixture{Fn: fn, done: make(chan struct{})}, nil
}

// Value returns the fixture's value, waiting where another thread is making it.
func (f *Fixture) Value(s *Scope) (starlark.Value, error) {
	if s.Run.provided != nil && s.UnderLoad {
		return nil, result.Failf(result.KindScript, "the fixture %s would be set up again on every worker", f.Fn.Name()).WithHint("call it in the test, and hand its value to the load as shared =")
	}
	if slices.Contains(s.fixtures, f) {
		return nil, result.Failf(result.KindScript, "the fixture %s needs its own value", f.Fn.Name())
	}
	if !f.started.Load() && f.started.CompareAndSwap(false, true) {
		f.make(s)
	}
	select {
	case <-f.done:
		return f.value, f.err
	default:
	}
	select {
	case <-f.done:
		return f.value, f.err
	case <-s.Ctx.Done():
		return nil, result.Stopped(s.Ctx)
	}
}

// make runs under the first user's timeout and in its test's trace, never in a load's figures.
func (f *Fixture) make(s *Scope) {
	defer close(f.done)
	scope := s.Fork(s.Ctx, InFixture)
	defer scope.Close()
	scope.Owner, scope.Recorder, scope.UnderLoad, scope.Catching = &s.File.owner, s.test.record, false, nil
	scope.fixtures = append(slices.Clone(s.fixtures), f)

	if f.value, f.err = scope.Call(f.Fn); f.err == nil {
		f.err = script.Freeze(f.value)
	} else if !EndsTest(f.err) {
		failure := scope.Explain(f.err)
		failure.Message = "the fixture " + f.Fn.Name() + " failed: " + failure.Message
		f.err = failure
	}
}
