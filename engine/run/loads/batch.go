package loads

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

// batch is the loads that run at one time: one load, or the scenarios of scenarios().
type batch struct {
	scope   *runner.Scope
	loads   []*loadRun
	meter   serverMeter
	garbage gcTuner
	// fileLimit is 0 where the system has none.
	fileLimit int64
	// servers holds the *servers.Entry of each server that a user reached.
	servers sync.Map
	// checked is set once a user has made an assertion.
	checked atomic.Bool
	// lateFailure is the first failure of a clean-up that ran when a user left.
	lateFailure atomic.Pointer[result.Failure]
}

func newBatch(s *runner.Scope) *batch {
	return &batch{scope: s, meter: serverMeter{file: s.File}, fileLimit: fileLimit()}
}

// run passes generate the hooks of each load, while no other test runs, and adds the outcomes to the test's record.
func (b *batch) run(generate func([]load.Hooks) []*load.Outcome) (err error) {
	if err := b.scope.Exercise("a load"); err != nil {
		return err
	}
	b.scope.Test().Alone(func() { err = b.runAlone(generate) })
	return err
}

func (b *batch) runAlone(generate func([]load.Hooks) []*load.Outcome) (err error) {
	s := b.scope
	if reason := s.Run.Halted(); reason != "" && s.Ctx.Err() == nil {
		return &runner.Skip{Reason: reason}
	}
	var owner runner.Owner
	defer func() {
		if failure := owner.End(s); failure != nil && err == nil {
			err = failure
		}
	}()
	var hooks []load.Hooks
	if optionsOf(s).Workers != nil {
		var fleet load.Fleet
		fleet, err = b.distribute()
		hooks = slices.Repeat([]load.Hooks{{Fleet: fleet, ServerUsage: b.meter.usage}}, len(b.loads))
	} else {
		hooks, err = b.hooks(&owner)
	}
	if err != nil {
		return err
	}
	defer b.garbage.restore()
	for i := range hooks {
		hooks[i].Calls = func(name string, calls []result.LoadCall) {
			if !optionsOf(s).Samples.write(s.Test().ID(), name, calls) {
				s.Test().Recorder().Warn(load.CallsLeftOut())
			}
		}
		hooks[i].Progress = func(progress result.LoadProgress) {
			b.garbage.tune()
			progress.Concurrent = len(b.loads) > 1
			s.Test().Emit(result.Event{Type: result.LoadProgressed, Progress: &progress})
		}
	}
	for _, outcome := range generate(hooks) {
		if hooks[0].Fleet != nil && len(outcome.Report.Workers) == 0 {
			return outcome.Failure() // it never began, so there are no figures to show
		}
		b.record(outcome.Report)
	}
	if failure := b.lateFailure.Load(); failure != nil {
		return failure
	}
	return nil
}

func (b *batch) record(report *result.Load) {
	s := b.scope
	if report.Passed && report.Count == 0 && !b.checked.Load() {
		report.Warnings = append(report.Warnings, result.Warnf(result.WarnScript, "the load made no call and no check"))
	}
	report.Warnings = runner.ForScript(s, report.Warnings)
	s.Test().Edit(func(o *result.Outcome) { o.Loads = append(o.Loads, report) })
	for _, warning := range report.Warnings {
		s.Test().Recorder().Warn(warning)
	}
	s.Run.Dialer.Ledger.NoteLoad(b.used(), report)
}

// hooks prepares this process to run the users. owner gets the sessions that they share.
func (b *batch) hooks(owner *runner.Owner) (all []load.Hooks, _ error) {
	for _, l := range b.loads {
		if err := l.reserveFiles(1); err != nil {
			return nil, err
		}
	}
	for _, l := range b.loads {
		opened, err := l.openPool(owner)
		if err != nil {
			return nil, err
		}
		b.garbage.users += l.plan.Share.Of(l.plan.VUs)
		newUser := func(ctx context.Context, vu int) load.User { return l.newUser(ctx, vu) }
		all = append(all, load.Hooks{NewUser: newUser, Opened: opened, ServerUsage: b.meter.usage})
	}
	if b.garbage.users <= fewUsers {
		b.garbage.tune()
	}
	return all, nil
}

func (b *batch) used() (entries []*servers.Entry) {
	for entry := range b.servers.Range {
		entries = append(entries, entry.(*servers.Entry))
	}
	return entries
}

func (b *batch) noteServer(connection *servers.Connection) {
	if entry := connection.Entry(); entry != nil {
		b.servers.Store(entry, true)
	}
}
