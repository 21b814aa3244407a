package script

import (
	"context"
	"errors"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

const (
	maxFrames = 1000
	// checkEvery is the most steps that a thread takes between checks of its limits.
	checkEvery = 64
	ownerKey   = "owner"
)

// Thread runs Starlark for one test or virtual user, on one goroutine at a time.
type Thread struct {
	thread  starlark.Thread
	ctx     context.Context
	unwatch func() bool
	// broken is the limit for which the thread is now being stopped.
	broken *result.Failure
	heap   heapWatch
	// noValueAt is where the thread last called noValue.
	noValueAt point
}

// NewThread makes a thread that stops when ctx ends. Builtins find owner through Owner, and
// print takes each line that the script prints. Close it after use.
func NewThread(ctx context.Context, owner any, print func(string)) *Thread { //nolint:revive // It is Starlark's print.
	t := &Thread{ctx: ctx}
	t.thread.SetLocal(ownerKey, owner)
	t.thread.SetLocal(threadKey, t)
	t.thread.Print = func(_ *starlark.Thread, line string) { print(line) }
	t.thread.OnMaxSteps = t.checkLimits
	t.thread.SetMaxExecutionSteps(checkEvery)
	t.unwatch = context.AfterFunc(ctx, t.cancel)
	return t
}

// Owner gives the owner of a thread that NewThread made, and nil for any other.
func Owner(thread *starlark.Thread) any { return thread.Local(ownerKey) }

// Close lets go of the context.
func (t *Thread) Close() { t.unwatch() }

// Call calls fn; a builtin that it reaches may call again. A panic, a broken limit and the end of
// the context are errors that hold a *result.Failure. After any but the last, the thread works again.
func (t *Thread) Call(fn starlark.Callable, args starlark.Tuple, kwargs []starlark.Tuple) (value starlark.Value, err error) {
	if err := t.enter(); err != nil {
		return nil, err
	}
	defer t.leave(fn, &err)
	return starlark.Call(&t.thread, fn, args, kwargs)
}

func (t *Thread) cancel() { t.thread.Cancel("stopped") }

func (t *Thread) enter() error {
	if t.ctx.Err() != nil {
		return result.Stopped(t.ctx)
	}
	switch depth := t.thread.CallStackDepth(); {
	case depth == 0:
		t.heap = heapWatch{}
	case depth > maxFrames: // Builtins can call one another without taking a step.
		return errTooManyFrames
	}
	return nil
}

// leave must be deferred. It gives the interpreter's plain "cancelled" its real cause.
func (t *Thread) leave(fn starlark.Callable, err *error) {
	broken := t.broken
	if broken != nil {
		t.broken = nil
		t.thread.Uncancel()
		if t.ctx.Err() != nil {
			t.cancel()
		}
	}
	if panicked := recover(); panicked != nil {
		halt := &haltError{failure: result.Failf(result.KindScript, "internal error: %v", panicked)}
		if fn, ok := fn.(*starlark.Function); ok {
			halt.stack = starlark.CallStack{{Name: fn.Name(), Pos: fn.Position()}}
		}
		*err = halt
	} else if broken != nil {
		*err = halted(broken, *err)
	} else if *err != nil && t.ctx.Err() != nil {
		if _, explained := errors.AsType[*result.Failure](*err); !explained {
			*err = halted(result.Stopped(t.ctx), *err)
		}
	}
}

var errTooManyFrames = result.Failf(result.KindScript, "calls are nested more than %d deep", maxFrames).
	WithHint("look for endless recursion: a function that keeps calling itself")

func (t *Thread) checkLimits(thread *starlark.Thread) {
	room := maxFrames - thread.CallStackDepth()
	if room < 0 {
		t.broken = errTooManyFrames
	} else if t.heap.overrun(thread.Steps) {
		t.broken = outOfMemory()
	}
	if t.broken != nil || t.ctx.Err() != nil {
		t.cancel()
	}
	// A frame takes at least one step, so none can pass the limit before the next check.
	thread.SetMaxExecutionSteps(thread.Steps + uint64(min(max(room, 1), checkEvery)))
}

// haltError is a failure that came from outside the script, with the place that the script had reached.
type haltError struct {
	failure *result.Failure
	stack   starlark.CallStack
}

func halted(failure *result.Failure, interrupted error) *haltError {
	return &haltError{failure, stackOf(interrupted)}
}

func (e *haltError) Error() string { return e.failure.Message }
func (e *haltError) Unwrap() error { return e.failure }

// CalledFromStd says whether the builtin that is running was called by the standard library.
func CalledFromStd(thread *starlark.Thread) bool {
	if thread.CallStackDepth() < 2 {
		return false
	}
	fn, ok := thread.DebugFrame(1).Callable().(*starlark.Function)
	return ok && isStd(fn.Position().Filename())
}

// CallerFile gives the file against which a builtin resolves a relative path: that of the innermost
// caller outside the stdlib, or "" if there is none.
func CallerFile(thread *starlark.Thread) string {
	for depth := range thread.CallStackDepth() {
		if fn, ok := thread.DebugFrame(depth).Callable().(*starlark.Function); ok && !isStd(fn.Position().Filename()) {
			return fn.Position().Filename()
		}
	}
	return ""
}

// RunningModule returns the innermost file whose top level is running on thread, or "" if there is none.
func RunningModule(thread *starlark.Thread) string {
	for depth := range thread.CallStackDepth() {
		if frame := thread.CallFrame(depth); frame.Name == "<toplevel>" {
			return frame.Pos.Filename()
		}
	}
	return ""
}
