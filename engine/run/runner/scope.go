package runner

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
	"mcpe2e/engine/system/sandbox"
)

// Place says what is running a scope, which decides what it may do.
type Place string

// The places, worded to follow "inside".
const (
	InTopLevel Place = "the top level"
	InTest     Place = "a test"
	InMix      Place = "a load's mix"
	InParallel Place = "parallel()"
	InFixture  Place = "a fixture"
	InCleanup  Place = "a clean-up"
)

// Scope is what one Starlark thread works within. Only that thread's goroutine uses it.
type Scope struct {
	record.Recorder
	Ctx   context.Context
	Run   *Run
	File  *File
	Actor *Actor
	// Owner is given what must be undone when the iteration, test or file ends.
	Owner *Owner
	Place Place
	// UnderLoad is set in a mix, and in whatever that starts.
	UnderLoad bool
	// Catching holds the kinds of failure that an enclosing assert.fails is waiting for.
	Catching []result.Kind
	// Checks counts the assertions made on this thread.
	Checks int
	// Progress counts the assertions and requests of this thread, to say how far it got before a failure.
	Progress int
	// Latest is this thread's latest request, which a failed check most likely concerns.
	Latest Request

	thread *script.Thread
	test   *execution
	// fixtures are those that are being made on the way to this scope.
	fixtures []*Fixture
	// trying is set inside a builtin that catches failures.
	trying bool
	// inServerFunction is set while a server function runs on the way to this scope.
	inServerFunction bool
	// fanOut and item are nil outside parallel().
	fanOut *fanOut
	item   *parallelItem
}

// ScopeOf returns the scope of a thread that the runner started.
func ScopeOf(thread *starlark.Thread) *Scope { return script.Owner(thread).(*Scope) }

// Fork returns a scope like s with a thread of its own. The caller must close it.
func (s *Scope) Fork(ctx context.Context, place Place) *Scope {
	forked := *s
	forked.Ctx, forked.Place, forked.Latest, forked.Progress = ctx, place, Request{}, 0
	return forked.withThread()
}

func (s *Scope) withThread() *Scope {
	s.thread = script.NewThread(s.Ctx, s, func(line string) { s.Print(line) })
	return s
}

// Close releases the scope's thread.
func (s *Scope) Close() { s.thread.Close() }

// Call calls back into the script.
func (s *Scope) Call(fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	return s.thread.Call(fn, args, nil)
}

// Request is a request that a script made, with its result.
type Request struct {
	Connection   *servers.Connection
	Method, Name string
	// Arguments is a buffer that the thread's next request reuses.
	Arguments []byte
	Reply     []byte
	// Tolerated is the error that check = False handed to the script, or nil.
	Tolerated *result.Failure
}

// Explain turns an error of the script into a failure with its position.
func (s *Scope) Explain(err error) *result.Failure {
	failure, latest := s.Run.compiler.Explain(err), s.Latest
	sandbox.Blame(failure)
	failure.Identity.Progress = cmp.Or(failure.Identity.Progress, s.Progress)
	if failure.Call == nil && latest.Connection != nil && (failure.Kind == result.KindAssertion || failure.Kind == result.KindScript) {
		failure.Call = &result.Call{
			Server: latest.Connection.Label, Method: latest.Method, Name: latest.Name,
			Arguments: result.Shorten(latest.Arguments, result.LongestValue), Reply: result.Shorten(latest.Reply, result.LongestValue),
		}
		failure.Stderr = latest.Connection.Client.Stderr()
		if latest.Tolerated != nil { // A check of .ok says only False, whichever error it was.
			failure.Findings = append(failure.AllFindings(), result.Finding{Problem: "the last call ended in an error", Got: latest.Tolerated.Message})
		}
	}
	return failure
}

// SideEffect must precede anything that shows outside the script. It returns an error where the
// script is being read only for its definitions. what is worded as a noun: "exec()".
func (s *Scope) SideEffect(what string) error {
	if s.inTopLevel() && s.File.stopsAtSideEffect() {
		return &stopped{what: what}
	}
	return nil
}

// Exercise is SideEffect for a call or a load, which make a file's top level a test.
func (s *Scope) Exercise(what string) error {
	if s.inTopLevel() {
		s.File.exercised.Store(true)
	}
	return s.SideEffect(what)
}

// inTopLevel reports whether the file's top level is still running, and this scope is part of it.
func (s *Scope) inTopLevel() bool { return !s.UnderLoad && s.test.topLevel && !s.test.finished.Load() }

// Check notes an assertion.
func (s *Scope) Check() {
	s.Checks++
	s.Progress++
	s.Checked()
}

// Called notes a request that the script made on this thread.
func (s *Scope) Called(call record.Called) {
	s.Progress++
	s.Recorder.Called(call)
}

// Sleep waits, unless the scope ends first.
func (s *Scope) Sleep(d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-s.Ctx.Done():
		return result.Stopped(s.Ctx)
	}
}

// PathFrom resolves a path against the file whose code is running on thread.
func PathFrom(thread *starlark.Thread, spelt string) string {
	if filepath.IsAbs(spelt) {
		return spelt
	}
	return path.Join(path.Dir(script.CallerFile(thread)), filepath.ToSlash(spelt))
}

// Refuse returns the error for a builtin that cannot work in this scope's place.
func (s *Scope) Refuse(what string) *result.Failure {
	return result.Failf(result.KindScript, "%s cannot be used inside %s", what, s.Place)
}

// Skip is the error with which a script ends a test as skipped.
type Skip struct{ Reason string }

func (s *Skip) Error() string { return "skipped: " + s.Reason }

// stopped ends a top level that is read only for its definitions.
type stopped struct{ what string }

func (s *stopped) Error() string { return "stopped before " + s.what }

// EndsTest reports whether err is no failure, but a skip or a stop, which nothing may catch.
func EndsTest(err error) bool {
	_, skipped := errors.AsType[*Skip](err)
	_, left := errors.AsType[*stopped](err)
	return skipped || left
}
