package runner

import (
	"context"
	"math"
	"path"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/clock"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
)

// InputName stands for the script of a run that has none.
const InputName = "<input>"

// InDebugger is the place of what the user types after a test has failed.
const InDebugger Place = "the debugger"

// Session runs what a user asks for, one piece at a time, in the surroundings of a test. It has no
// timeout and no verdict, and what it does is in no report. It is not safe for concurrent use.
type Session struct {
	// Interpreter starts with the builtins, and resolves paths as the session's file does.
	Interpreter *script.Interpreter

	scope Scope
	owner Owner
	// close ends a run that was made for the session alone.
	close func()
}

// Interact starts a session that is the top level of an empty script, in place of Execute. server may be nil.
// Its connections declare the capabilities that a script which mentions these names would.
func (r *Run) Interact(ctx context.Context, server *servers.Server, mentions map[string]bool, listener func(result.Event)) *Session {
	r.ctx, r.stream = ctx, result.NewStream(r.Header, r.Masker, listener)
	file := newFile(r, 0, InputName, r.compiler.Empty(InputName))
	file.names = func() map[string]bool { return mentions }
	e := newExecution(file, file.topLevelTest(), result.Slot{}, &turn{serial: true})
	file.topLevel, e.topLevel = e, true
	if server != nil {
		file.defaults.Servers = []*servers.Server{server}
	}
	actor := e.newActor()
	s := newSession(e, actor, InTopLevel)
	actor.Server, actor.Connect = e.soleServer(), (&lease{owner: &s.owner}).connect
	s.close = func() {
		e.endOwner(&file.owner)
		e.runBeforeVerdict()
		r.fixtures.end(file)
		r.Dialer.Close()
	}
	return s
}

func newSession(e *execution, actor *Actor, place Place) *Session {
	run := e.file.Run
	s := &Session{Interpreter: run.compiler.NewInterpreter(path.Dir(e.file.Path)), close: func() {}}
	s.scope = Scope{Recorder: e.record, Ctx: run.ctx, Run: run, File: e.file, Actor: actor, Owner: &s.owner, Place: place, test: e}
	s.scope.trying = true // there is no verdict for a soft check to wait for
	// Nothing runs under this clock, but loads and defaults() expect one.
	_, e.clock = clock.Start(run.ctx, math.MaxInt64)
	e.scope = &s.scope
	return s
}

// Do runs fn until it returns or ctx ends, and passes print each line as the script prints it.
// The outcome holds fn's failure, and the warnings, loads and remaining output since the last one.
func (s *Session) Do(ctx context.Context, print func(string), fn func(*Scope, *script.Thread) error) (outcome result.Outcome) { //nolint:revive // It is Starlark's print.
	e := s.scope.test
	if s.scope.Place == InTopLevel {
		s.scope.Run.compiler.Forget()
	}
	scope := s.scope.Fork(ctx, s.scope.Place)
	defer scope.Close()
	scope.Recorder = sessionRecorder{e.record, print}
	if err := fn(scope, scope.thread); err != nil {
		e.fail(scope.Explain(err))
	}
	// A connection makes its handshake through the scope that opened it, which must not be one that was interrupted.
	scope.Ctx = scope.Run.ctx
	e.record.Edit(func(o *result.Outcome) { outcome, *o = *o, result.Outcome{} })
	if outcome.Error, e.failure = e.failure, nil; outcome.Error != nil && outcome.Error.File == InputName {
		outcome.Error.File = "" // it would name no place
	}
	return outcome
}

// End runs the clean-ups that the session registered, and closes what it opened.
func (s *Session) End(print func(string)) result.Outcome { //nolint:revive // It is Starlark's print.
	defer s.scope.test.clock.Stop()
	return s.Do(s.scope.Run.ctx, print, func(scope *Scope, _ *script.Thread) error {
		scope.test.scope = scope
		scope.test.endOwner(&s.owner)
		s.close()
		return nil
	})
}

// sessionRecorder prints at once, and keeps a session's calls out of the run's figures for tools.
type sessionRecorder struct {
	*record.Test
	print func(string)
}

func (r sessionRecorder) Print(line string)  { r.print(line) }
func (sessionRecorder) Called(record.Called) {}

// Context returns the value of the ctx parameter.
func (s *Session) Context() starlark.Value { return s.scope.Actor.contextValue() }

// Debugger is an extension of a run, which must then have one job.
type Debugger struct {
	// Pause is called once a test's function has failed, before its clean-ups. It must end the session.
	Pause func(Breakpoint)
}

// Breakpoint is a test that has failed. Nothing that its session does changes the test's outcome.
type Breakpoint struct {
	*Session
	TestID string
	// Failures has more than one if the test went on after a soft check. Frames are as the function ended.
	Failures []*result.Failure
	Frames   []script.Frame
	// Reply is the result of the test's latest request, or nil.
	Reply []byte
}

func (e *execution) debugger() *Debugger { return Value[Debugger](&e.file.Run.Values) }

// pause passes a function that has failed to the debugger, if there is one. The timeout has stopped by then.
func (e *execution) pause() {
	if e.frames == nil || e.failure == nil || e.file.Run.ctx.Err() != nil {
		return
	}
	if frames := e.frames.Frames(); len(frames) > 0 {
		apart := newExecution(e.file, e.test, e.slot, e.turn)
		apart.declared, apart.model, apart.trial = e.declared, e.model, e.trial
		failures := []*result.Failure{e.failure}
		e.record.Edit(func(o *result.Outcome) { failures = append(failures, o.MoreErrors...) })
		e.debugger().Pause(Breakpoint{newSession(apart, e.scope.Actor, InDebugger), e.test.ID, failures, frames, e.scope.Latest.Reply})
	}
}
