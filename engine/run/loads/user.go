package loads

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/engine/load"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/system/tracing"
)

// longPause is the pause for which a user gives up its thread. Making another costs a few microseconds.
const longPause = 2 * time.Second

// user is a virtual user: it runs a mix's functions, and is their Recorder.
type user struct {
	load *loadRun
	ctx  context.Context
	// scope is nil during a long pause.
	scope *runner.Scope
	actor runner.Actor
	// span is that of the latest iteration, or nil while tracing is off.
	span *tracing.Span
	// sessionOwner lasts as long as the user's own connection, and iterationOwner for one iteration.
	sessionOwner, iterationOwner runner.Owner
	// measured is the iteration whose clock is running, or nil.
	measured atomic.Pointer[load.Iteration]
	// preparing is set while the user times the setting up of its session as a whole.
	preparing atomic.Bool
	// waited is how many nanoseconds of that went on waiting for another user.
	waited atomic.Int64

	connection *servers.Connection
	prepared   bool

	// observing is that of the connection last used, which is nearly always the same one.
	observing atomic.Pointer[userObserver]
}

type userObserver struct {
	wire.Observer
	connection *servers.Connection
}

func (l *loadRun) newUser(ctx context.Context, vu int) *user {
	u := &user{load: l, ctx: ctx}
	u.actor = runner.Actor{Run: l.scope.Run, Name: l.name, Server: l.Server, Shared: l.Shared, VU: vu, Trial: l.scope.Actor.Trial, LoadOptions: l.Client, Connect: u.connect}
	return u
}

// wake gives the user a Starlark thread, unless it has one.
func (u *user) wake() {
	if u.scope != nil {
		return
	}
	u.scope = u.load.scope.Fork(u.ctx, runner.InMix)
	u.scope.Recorder, u.scope.Actor, u.scope.Owner, u.scope.UnderLoad, u.scope.Catching = u, &u.actor, &u.iterationOwner, true, nil
}

// rest lets go of the thread and of the last reply, which would be most of an idle user's memory.
func (u *user) rest() {
	u.scope.Close()
	u.scope.Latest = runner.Request{} // A connection holds on to the scope that opened it.
	u.scope = nil
}

func (u *user) Iterate(it *load.Iteration) (failure *result.Failure) {
	if u.wake(); it.Think >= longPause {
		defer u.rest()
	}
	scenario := &u.load.Scenarios[it.Group]
	u.actor.Iteration, u.actor.Row = it.Number, u.load.row(scenario, it.Row)
	u.actor.BeginIteration()
	u.scope.Latest.Connection = nil
	if run := u.scope.Run; run.Tracer.On() {
		u.span = run.Tracer.Iteration(run.Header.ID, u.load.plan.Name, scenario.Function.Name(), u.actor.VU)
		u.scope.Ctx = u.span.Context(u.ctx)
		defer func() { u.span.End(failure) }()
	}

	u.measured.Store(it)
	err := u.scope.RunWorkflow(scenario.Function)
	it.Finish()
	u.measured.Store(nil)

	cleanupFailure := u.iterationOwner.End(u.scope)
	if u.load.Sessions == SessionPerIteration || u.connection != nil && u.connection.Closed() {
		cleanupFailure = cmp.Or(cleanupFailure, u.endSession())
		u.connection, u.prepared = nil, false
	}
	switch {
	case err == nil:
		return cleanupFailure
	case runner.EndsTest(err):
		refusal := u.scope.Refuse("skip()").WithHint("return from the function to end an iteration early")
		refusal.Position = u.scope.Explain(err).Position
		return refusal
	default:
		failure = runner.Shortened(u.scope.Explain(err))
		failure.Kind = failure.KindUnderLoad()
		return failure
	}
}

func (l *loadRun) row(scenario *Scenario, index int) starlark.Value {
	switch {
	case index < 0:
		return nil
	case len(scenario.Rows) > 0:
		return scenario.Rows[index]
	default:
		return l.Rows[index]
	}
}

// connect fills the client parameter, with the session set up apart from the iteration's time.
func (u *user) connect(s *runner.Scope) (_ *servers.Connection, err error) {
	if pooled := u.load.pooled; len(pooled) > 0 {
		return pooled[u.load.plan.Share.Nth(u.actor.VU)%len(pooled)], nil
	}
	if u.prepared {
		return u.connection, nil
	}
	start := time.Now()
	if u.connection == nil {
		if u.connection, err = s.Open(u.actor.Server, &u.sessionOwner, true); err != nil {
			return nil, err
		}
	}
	u.preparing.Store(true)
	err = u.connection.Client.Prepare(s.Ctx, u.Observer(u.connection))
	u.preparing.Store(false)
	u.connected(time.Since(start)-time.Duration(u.waited.Swap(0)), err)
	if err == nil {
		err = u.load.reserveFiles(u.connection.Client.OpenFiles())
	}
	u.prepared = err == nil
	return u.connection, err
}

// excuse takes a wait for another user's handshake out of this user's times.
func (u *user) excuse(waited time.Duration) {
	if u.preparing.Load() {
		u.waited.Add(int64(waited))
	}
	if it := u.measured.Load(); it != nil {
		it.Exclude(waited)
	}
}

func (u *user) endSession() *result.Failure {
	if u.prepared && u.load.nextVanishes() {
		u.connection.Client.Abandon()
	}
	return u.sessionOwner.End(u.scope)
}

func (u *user) connected(took time.Duration, err error) {
	var kind result.Kind
	if err != nil {
		kind = result.AsFailure(err, result.KindConnect).KindUnderLoad()
	}
	if it := u.measured.Load(); it != nil {
		it.Connected(took, kind)
	}
}

func (u *user) Close() {
	u.wake()
	if failure := u.endSession(); failure != nil {
		u.load.lateFailure.CompareAndSwap(nil, failure)
	}
	u.scope.Close()
}

func (u *user) Observer(connection *servers.Connection) *wire.Observer {
	if last := u.observing.Load(); last != nil && last.connection == connection {
		return &last.Observer
	}
	connection.WarnOfSettings(u.Warn)
	u.load.meter.watch(connection)
	u.load.noteServer(connection)
	made := &userObserver{connection: connection, Observer: wire.Observer{
		Warn: u.Warn, Waited: u.excuse,
		Connected: func(session *wire.Session, took time.Duration, err error) {
			connection.NoteSession(session)
			u.load.noteServer(connection)
			if !u.preparing.Load() {
				u.connected(took, err)
			}
		},
	}}
	u.observing.Store(made)
	return &made.Observer
}

func (u *user) Called(call record.Called) {
	if it := u.measured.Load(); it != nil {
		it.Call(load.Call{
			Tool: call.Name, Took: call.Took, FirstProgress: call.FirstProgress, Kind: call.Kind, Message: call.Message,
			Expected: call.Expected, Tolerated: call.Tolerated, Arguments: call.Arguments, TraceID: u.span.TraceID(),
		})
	}
}

func (u *user) Checked() {
	if checked := &u.load.checked; !checked.Load() {
		checked.Store(true)
	}
}

func (u *user) Step(name string) {
	if it := u.measured.Load(); it != nil {
		it.Step(name)
	}
}

// Warn tells the test as well as the load, since a capacity search keeps the report of only one.
func (u *user) Warn(warning result.Warning) {
	warning.Message = result.Shorten(warning.Message, result.LongestValue)
	if it := u.measured.Load(); it != nil {
		it.Warn(warning)
	}
	u.load.scope.Test().Recorder().Warn(warning)
}

func (u *user) Print(line string) { u.load.scope.Test().Recorder().Print(line) }
