package runner

import (
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/clock"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/run/snapshot"
	"mcpe2e/engine/script"
	"mcpe2e/engine/system/tracing"
)

// DefaultTimeout is how long a test may take, loads apart.
const DefaultTimeout = 2 * time.Minute

// execution is one running of a test's function, or of a file's top level.
type execution struct {
	file     *File
	test     *result.Test
	slot     result.Slot
	turn     *turn
	topLevel bool
	// declared holds the servers and models that the script gave the test, before the command line replaced them.
	declared *TestOptions
	record   *record.Test
	clock    *clock.Clock
	scope    *Scope
	span     *tracing.Span

	// err is how the function ended. failure and skipped are the verdict so far.
	err      error
	failure  *result.Failure
	skipped  *Skip
	duration time.Duration
	// finished is set once the function has returned.
	finished  atomic.Bool
	snapshots *snapshot.Attempt
	// model is nil where the test names none.
	model         Model
	variant       Variant
	trial         int
	values        Values
	beforeVerdict []func(*result.Failure) error
	// mayStillPass is set where a retry or further trials could make up for a failure. The debugger
	// leaves those alone, since what the user does to the server could make them pass.
	mayStillPass bool
	// frames is nil unless a failure is to be debugged.
	frames *script.FrameRecorder
}

func newExecution(file *File, test *result.Test, slot result.Slot, turn *turn) *execution {
	return &execution{file: file, test: test, slot: slot, turn: turn, declared: &TestOptions{}, record: record.New(file.Run.stream), snapshots: file.snapshots.Begin(slot, test), trial: 1}
}

func (e *execution) newActor() *Actor {
	return &Actor{Run: e.file.Run, Name: e.test.ID + " " + strconv.Itoa(e.trial), Shared: starlark.None, VU: 1, Trial: e.trial}
}

// soleServer returns the top level's server: the file's default, where it has just one.
func (e *execution) soleServer() *servers.Server {
	if servers := e.file.Run.Directory.ForTests(e.file.defaults.Servers); len(servers) == 1 {
		return servers[0]
	}
	return nil
}

// perform runs body under the timeout, and notes how it ended.
func (e *execution) perform(timeout time.Duration, owner *Owner, actor *Actor, body func(*Scope) error) {
	e.span = e.file.Run.Tracer.Test(e.file.Run.Header.ID, e.test)
	ctx, timer := clock.Start(e.span.Context(e.file.Run.ctx), timeout)
	defer timer.Stop()
	if e.topLevel {
		actor.Server, actor.Connect = e.soleServer(), (&lease{owner: owner}).connect
	}
	e.clock = timer
	e.scope = (&Scope{Recorder: e.record, Ctx: ctx, Run: e.file.Run, File: e.file, Actor: actor, Owner: owner, Place: InTest, test: e}).withThread()
	defer e.scope.Close()
	if e.debugger().Pause != nil && !e.mayStillPass {
		e.frames = e.scope.thread.RecordFrames()
	}

	e.err = body(e.scope)
	e.finished.Store(true)
	if e.err == nil && ctx.Err() != nil {
		// The time ran out inside a builtin of the interpreter's, which nothing interrupts.
		e.err = result.Stopped(ctx)
	}
	step := e.record.EndSteps()
	e.duration = time.Since(e.record.Start)

	if skip, ok := errors.AsType[*Skip](e.err); ok {
		e.skipped = skip
	} else if _, left := errors.AsType[*stopped](e.err); e.err != nil && !left {
		e.fail(e.scope.Explain(e.err))
		e.failure.Step, e.failure.Identity.Random = step, actor.drewRandom()
	}
	e.takeSoftFailures()
}

// endOwner cleans up. A failure there fails the test, or warns where it has already failed.
func (e *execution) endOwner(owner *Owner) {
	if failure := owner.End(e.scope); failure != nil {
		e.fail(failure)
	}
}

func (e *execution) fail(failure *result.Failure) {
	if e.failure != nil {
		e.record.Warn(result.Warnf(result.WarnScript, "%s", failure.Message))
		return
	}
	e.failure = Shortened(failure.Identified(e.file.Run.Masker, e.file.Run.Header.ID))
	if e.failure.File == "" {
		e.failure.Position = result.Position{File: e.test.File, Line: e.test.Line}
	}
}

// Shortened returns a copy of a failure whose texts are no longer than a report keeps.
func Shortened(failure *result.Failure) *result.Failure {
	short := *failure
	short.Findings = nil
	short.Message = result.Shorten(short.Message, result.LongestMessage)
	short.Diff = result.Shorten(short.Diff, result.LongestMessage)
	short.Got, short.Want = result.Shorten(short.Got, result.LongestValue), result.Shorten(short.Want, result.LongestValue)
	return &short
}

func (e *execution) runBeforeVerdict() {
	for _, fn := range e.beforeVerdict {
		if e.skipped != nil {
			break
		}
		if err := fn(e.failure); err != nil {
			e.fail(result.AsFailure(err, result.KindConfig))
		}
	}
}

// outcome closes the record and returns the verdict.
func (e *execution) outcome() result.Outcome {
	e.runBeforeVerdict()
	if e.failure == nil && e.skipped == nil && !e.topLevel && e.record.Idle() {
		e.record.Warn(result.Warnf(result.WarnScript, "the test made no call and no check"))
	}
	outcome := e.record.Close()
	outcome.DurationMs, outcome.TraceID = result.Ms(e.duration), e.span.TraceID()
	if e.failure == nil && e.skipped == nil && e.file.Run.Header.Strict && len(outcome.Warnings) > 0 {
		e.fail(strictFailure(outcome.Warnings[0]))
	}
	switch {
	case e.failure != nil:
		outcome.Status, outcome.Error = e.failure.Kind.Status(), e.failure
	case e.skipped != nil:
		outcome.Status, outcome.SkipReason = result.Skipped, e.skipped.Reason
	default:
		outcome.Status = result.Passed
	}
	e.span.End(e.failure)
	e.snapshots.End(outcome.Status)
	e.file.Run.traceBudget.Charge(&outcome)
	return outcome
}

func strictFailure(warning result.Warning) *result.Failure {
	kind := result.KindAssertion
	if warning.Kind == result.WarnProtocol {
		kind = result.KindProtocol
	}
	return result.Failf(kind, "--strict makes a warning fail the test: %s", warning.Message)
}
