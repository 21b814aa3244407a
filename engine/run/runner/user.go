package runner

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/engine/load"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// user is a virtual user: it runs a mix's functions, and is their Recorder.
type user struct {
	load  *loadRun
	scope *Scope
	actor Actor
	// sessionOwner lasts as long as the user's own connection, and iterationOwner for one iteration.
	sessionOwner, iterationOwner Owner
	// measured is the iteration whose clock is running, or nil.
	measured atomic.Pointer[load.Iteration]
	// preparing is set while the user times the setting up of its session as a whole.
	preparing atomic.Bool

	connection *Connection
	prepared   bool

	// observing is that of the connection last used, which is nearly always the same one.
	observing atomic.Pointer[userObserver]
}

type userObserver struct {
	wire.Observer
	connection *Connection
}

func (l *loadRun) newUser(ctx context.Context, vu int) *user {
	u := &user{load: l}
	u.actor = Actor{run: l.scope.File.Run, name: l.name, Server: l.Server, Shared: l.Shared, VU: vu, Trial: l.scope.Actor.Trial, connect: u.connect}
	u.scope = l.scope.fork(ctx, InMix)
	u.scope.Recorder, u.scope.Actor, u.scope.Owner, u.scope.UnderLoad, u.scope.Catching = u, &u.actor, &u.iterationOwner, true, nil
	return u
}

func (u *user) Iterate(it *load.Iteration) *result.Failure {
	scenario := &u.load.Scenarios[it.Group]
	u.actor.Iteration, u.actor.Row = it.Number, u.load.row(scenario, it.Row)
	u.actor.thawState()
	u.scope.Latest.Connection = nil

	u.measured.Store(it)
	err := scenario.Function.runWorkflow(u.scope)
	it.Finish()
	u.measured.Store(nil)

	cleanupFailure := u.iterationOwner.end(u.scope)
	if u.load.Sessions == SessionPerIteration || u.connection != nil && u.connection.closed.Load() {
		cleanupFailure = cmp.Or(cleanupFailure, u.sessionOwner.end(u.scope))
		u.connection, u.prepared = nil, false
	}
	switch {
	case err == nil:
		return cleanupFailure
	case EndsTest(err):
		refusal := u.scope.Refuse("skip()").WithHint("return from the function to end an iteration early")
		refusal.Position = u.scope.Explain(err).Position
		return refusal
	default:
		return shortened(u.scope.Explain(err))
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
func (u *user) connect(s *Scope) (_ *Connection, err error) {
	if pooled := u.load.pooled; len(pooled) > 0 {
		return pooled[u.load.share.Nth(u.actor.VU)%len(pooled)], nil
	}
	if u.prepared {
		return u.connection, nil
	}
	start := time.Now()
	if u.connection == nil {
		if u.connection, err = s.open(u.actor.Server, &u.sessionOwner, wire.Options{Load: true}); err != nil {
			return nil, err
		}
	}
	u.preparing.Store(true)
	err = u.connection.Client.Prepare(s.Ctx, u.Observer(u.connection))
	u.preparing.Store(false)
	u.connected(time.Since(start), err)
	u.prepared = err == nil
	return u.connection, err
}

func (u *user) connected(took time.Duration, err error) {
	var kind result.Kind
	if err != nil {
		kind = result.AsFailure(err, result.KindConnect).Kind
	}
	if it := u.measured.Load(); it != nil {
		it.Connected(took, kind)
	}
}

func (u *user) Close() {
	if failure := u.sessionOwner.end(u.scope); failure != nil {
		u.load.lateFailure.CompareAndSwap(nil, failure)
	}
	u.scope.thread.Close()
}

func (u *user) Observer(connection *Connection) *wire.Observer {
	if last := u.observing.Load(); last != nil && last.connection == connection {
		return &last.Observer
	}
	connection.warnIfNotReplaced(u)
	u.load.meter.watch(connection)
	u.load.noteServer(connection)
	made := &userObserver{connection: connection, Observer: wire.Observer{
		Warn: u.Warn,
		Connected: func(session *wire.Session, took time.Duration, err error) {
			u.actor.run.ledger.noteSession(u.actor.run.stream, connection, session)
			u.load.noteServer(connection)
			if !u.preparing.Load() {
				u.connected(took, err)
			}
		},
	}}
	u.observing.Store(made)
	return &made.Observer
}

func (u *user) Called(call Called) {
	if it := u.measured.Load(); it != nil {
		it.Call(call.Name, call.Took, call.Kind, call.Expected)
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
	warning.Message = result.Shorten(warning.Message, longestValue)
	if it := u.measured.Load(); it != nil {
		it.Warn(warning)
	}
	u.load.scope.test.record.Warn(warning)
}

func (u *user) Print(line string) { u.load.scope.test.record.Print(line) }
