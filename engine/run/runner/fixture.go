package runner

import (
	"slices"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
)

// Lifetime says who shares a fixture's value. Scripts call it the fixture's scope.
type Lifetime int

// The lifetimes, from the shortest to the longest.
const (
	PerTest Lifetime = iota
	PerFile
	PerRun
)

// Lifetimes holds the names that scripts use, indexed by Lifetime.
var Lifetimes = []string{"test", "file", "run"}

// Fixture runs a function on first use, and keeps its frozen value or its failure for its lifetime.
type Fixture struct {
	Fn       *script.Function
	lifetime Lifetime
	// ofFile holds the value of a fixture of the file, and ofRun that of a fixture of the run.
	ofFile memo
	ofRun  *runFixture
	// compared is done once this file's copy of a run's fixture has been compared with the one that ran.
	compared sync.Once
}

// memo holds a value that one thread makes while any others wait.
type memo struct {
	done    chan struct{}
	started atomic.Bool
	value   starlark.Value
	err     error
}

func (m *memo) get(s *Scope, compute func() (starlark.Value, error)) (starlark.Value, error) {
	if !m.started.Load() && m.started.CompareAndSwap(false, true) {
		func() {
			defer close(m.done)
			m.value, m.err = compute()
		}()
	}
	select {
	case <-m.done:
		return m.value, m.err
	default:
	}
	select {
	case <-m.done:
		return m.value, m.err
	case <-s.Ctx.Done():
		return nil, result.Stopped(s.Ctx)
	}
}

// NewFixture is fixture(), called on thread.
func NewFixture(thread *starlark.Thread, fn *starlark.Function, lifetime Lifetime) (f *Fixture, err error) {
	s := ScopeOf(thread)
	f = &Fixture{lifetime: lifetime, ofFile: memo{done: make(chan struct{})}}
	if lifetime == PerTest {
		f.Fn, err = BindWorkflow(fn)
		return f, err
	}
	if f.Fn, err = script.Bind(fn); err != nil {
		return nil, result.AsFailure(err, result.KindScript).
			WithHint("a fixture that serves the whole " + Lifetimes[lifetime] + ` takes no parameters; open a client in it with mcp.connect(), or use scope = "test"`)
	}
	switch {
	case lifetime == PerRun && s.Place != InTopLevel:
		return nil, s.Refuse(`fixture(scope = "run")`).WithHint("declare it at the top level of a library that the test files import")
	case lifetime == PerRun:
		f.ofRun = s.File.declareRunFixture(script.RunningModule(thread), fn)
		s.test.snapshots.ShareFixture(fn, f.ofRun.secrets)
	case !s.UnderLoad:
		s.test.snapshots.Fixture(fn) // this fixes the name by which snapshots know its secrets, whichever test first uses it
	}
	return f, nil
}

// Value returns the fixture's value. It waits if another thread is making it.
func (f *Fixture) Value(s *Scope) (starlark.Value, error) {
	name := f.Fn.Name()
	switch outer := s.sharedFixture(); {
	case slices.Contains(s.fixtures, f):
		return nil, result.Failf(result.KindScript, "the fixture %s needs its own value", name)
	case outer != nil && outer.lifetime > f.lifetime:
		return nil, result.Failf(result.KindScript, "the fixture %s lasts for the %s, so it cannot use %s, which ends with the %s",
			outer.Fn.Name(), Lifetimes[outer.lifetime], name, Lifetimes[f.lifetime])
	case f.lifetime == PerTest && s.inServerFunction:
		return nil, result.Failf(result.KindScript, "a server function cannot use the fixture %s, since its connection may outlive the test", name)
	case f.lifetime == PerTest:
		return s.Actor.memoOf(f).get(s, func() (starlark.Value, error) { return f.make(s.Fork(s.Ctx, s.Place)) })
	case s.Run.provided != nil && s.UnderLoad:
		return nil, result.Failf(result.KindScript, "the fixture %s would be set up again on every worker", name).WithHint("call it in the test, and pass its value to the load with shared =")
	case f.lifetime == PerRun:
		return f.ofRun.value(s, f)
	}
	// It runs under the first user's timeout and in that test's trace, never in a load's figures.
	return f.ofFile.get(s, func() (starlark.Value, error) {
		scope := s.Fork(s.Ctx, InFixture)
		scope.Owner, scope.Recorder, scope.UnderLoad = &s.File.owner, s.test.record, false
		return f.make(scope)
	})
}

// make calls the function in a new scope, which it closes.
func (f *Fixture) make(scope *Scope) (starlark.Value, error) {
	defer scope.Close()
	scope.fixtures, scope.Catching = append(slices.Clone(scope.fixtures), f), nil
	value, err := scope.callBound(f.Fn)
	if err == nil {
		return value, script.Freeze(value)
	}
	if EndsTest(err) {
		return nil, err
	}
	failure := scope.Explain(err)
	failure.Message = "the fixture " + f.Fn.Name() + " failed: " + failure.Message
	return nil, &FixtureFailure{failure}
}

// FixtureFailure is the failure of a fixture's function, as the test that called the fixture gets it.
type FixtureFailure struct{ *result.Failure }

func (f *FixtureFailure) Unwrap() error { return f.Failure }

// sharedFixture returns the innermost fixture of a file or a run that is being made on the way to this scope, or nil.
func (s *Scope) sharedFixture() *Fixture {
	for _, f := range slices.Backward(s.fixtures) {
		if f.lifetime != PerTest {
			return f
		}
	}
	return nil
}

// Lifetime returns how many tests share what this scope makes.
func (s *Scope) Lifetime() Lifetime {
	if f := s.sharedFixture(); f != nil {
		return f.lifetime
	}
	return PerTest
}
