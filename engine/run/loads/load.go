// Package loads runs a script's functions as the virtual users of a load, in this process or on workers.
package loads

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/load"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
)

// Options are a run's settings for loads. A pointer to them is an extension of the runner.
type Options struct {
	Limits load.Limits
	// Workers, if set, run every load.
	Workers Workers
	// Spec describes the run to them. They pass it to Share's SpecReader.
	Spec json.RawMessage
}

func optionsOf(s *runner.Scope) *Options { return runner.Value[Options](&s.Run.Values) }

// loadCount counts the loads of a test.
type loadCount int

// Scenario is one group of a mix.
type Scenario struct {
	Name     string
	Function *script.Function
	Weight   float64
	// Rows and Think, where set, replace the load's.
	Rows  []starlark.Value
	Think *load.Think
}

// Mix is the work of a load.
type Mix struct {
	Scenarios []Scenario
	Rows      []starlark.Value
	// Server is nil for the test's own.
	Server   *servers.Server
	Shared   starlark.Value
	Sessions Sessions
}

// Run runs a load test, alone and off the test's clock. The plan's groups and rows come from the mix.
func Run(s *runner.Scope, mix Mix, plan load.Plan) (*load.Outcome, error) {
	l, err := prepare(s, mix, &plan)
	if err != nil {
		return nil, err
	}
	if plan, err = plan.Resolve(optionsOf(s).Limits); err != nil {
		return nil, err
	}
	return l.run(plan.VUs, func(hooks load.Hooks) *load.Outcome { return load.Run(s.Ctx, plan, hooks) })
}

// Capacity is Run for a search of the highest rate that passes.
func Capacity(s *runner.Scope, mix Mix, search load.Search) (*load.Outcome, error) {
	l, err := prepare(s, mix, &search.Plan)
	if err != nil {
		return nil, err
	}
	if search, err = search.Resolve(optionsOf(s).Limits); err != nil {
		return nil, err
	}
	return l.run(search.Plan.VUs, func(hooks load.Hooks) *load.Outcome { return load.Capacity(s.Ctx, search, hooks) })
}

// loadRun is what the virtual users of one load share.
type loadRun struct {
	Mix
	scope *runner.Scope
	// name tells the random numbers of this load's users from those of the test's other loads.
	name string
	// share is set on a worker.
	share load.Share
	// pooled are the connections of sessions = "shared" or a number.
	pooled  []*servers.Connection
	meter   serverMeter
	garbage gcTuner
	// servers holds the *servers.Entry of each server that a user reached.
	servers sync.Map
	// checked is set once a user has made an assertion.
	checked atomic.Bool
	// lateFailure is the first failure of a clean-up that ran when a user left.
	lateFailure atomic.Pointer[result.Failure]
}

func prepare(s *runner.Scope, mix Mix, plan *load.Plan) (*loadRun, error) {
	if s.Place != runner.InTest && s.Place != runner.InTopLevel {
		return nil, s.Refuse("a load")
	}
	if c := s.Run.Servers.Confinement; c != nil && !c.AllowLoad {
		return nil, s.RefuseIfConfined("run a load: its server does not allow one")
	}
	if err := s.Run.Servers.ReadOnly.CheckLoad(); err != nil {
		return nil, err
	}
	if mix.Server == nil {
		mix.Server = s.Actor.Server
	}
	mix.Server = s.Replace(mix.Server)
	if mix.Server == nil && slices.ContainsFunc(mix.Scenarios, Scenario.takesClient) {
		return nil, s.NoServer()
	}
	mix.Sessions = mix.Sessions.orDefault(mix.Server)

	for _, scenario := range mix.Scenarios {
		hasRows := len(scenario.Rows)+len(mix.Rows) > 0
		usesRows := scenario.Function.Takes(script.RowParam) || scenario.takesClient() && mix.Server.DependsOnRow()
		plan.Groups = append(plan.Groups, load.Group{
			Name: scenario.Name, Weight: scenario.Weight, Rows: len(scenario.Rows), Think: scenario.Think,
			UsesRows: usesRows && hasRows || scenario.Function.Needs(script.RowParam),
		})
	}
	plan.Rows, plan.Seed, plan.Sessions = len(mix.Rows), s.Run.Header.Seed, mix.Sessions.String()
	plan.StartTimeout = wire.Server{}.CallTimeout()
	if mix.Server != nil {
		plan.StartTimeout = mix.Server.Config.CallTimeout()
	}
	count := runner.Value[loadCount](s.Test().Values())
	*count++
	name := s.Test().ID() + " load " + strconv.Itoa(int(*count))
	return &loadRun{Mix: mix, scope: s, name: name, meter: serverMeter{file: s.File}}, mix.freeze()
}

func (m Mix) freeze() error {
	reached := slices.Concat(m.Rows, m.Server.Held(), []starlark.Value{m.Shared})
	for _, scenario := range m.Scenarios {
		reached = append(append(reached, scenario.Function.Function), scenario.Rows...)
	}
	return script.Freeze(reached...)
}

func (s Scenario) takesClient() bool { return s.Function.Takes(script.ClientParam) }

func (l *loadRun) run(users int, generate func(load.Hooks) *load.Outcome) (outcome *load.Outcome, err error) {
	s := l.scope
	if err := s.Exercise("a load"); err != nil {
		return nil, err
	}
	s.Test().Alone(func() { outcome, err = l.runAlone(users, generate) })
	return outcome, err
}

func (l *loadRun) runAlone(users int, generate func(load.Hooks) *load.Outcome) (_ *load.Outcome, err error) {
	s := l.scope
	if reason := s.Run.Halted(); reason != "" && s.Ctx.Err() == nil {
		return nil, &runner.Skip{Reason: reason}
	}
	var owner runner.Owner
	defer func() {
		if failure := owner.End(s); failure != nil && err == nil {
			err = failure
		}
	}()
	var hooks load.Hooks
	if optionsOf(s).Workers != nil {
		hooks.ServerUsage = l.meter.usage
		hooks.Fleet, err = l.distribute()
	} else {
		hooks, err = l.hooks(&owner, users)
	}
	if err != nil {
		return nil, err
	}
	defer l.garbage.restore()
	hooks.Progress = func(progress result.LoadProgress) {
		l.garbage.tune()
		s.Test().Emit(result.Event{Type: result.LoadProgressed, Progress: &progress})
	}
	outcome := generate(hooks)
	if hooks.Fleet != nil && len(outcome.Report.Workers) == 0 {
		return nil, outcome.Failure() // it never began, so there are no figures to show
	}
	if report := outcome.Report; report.Passed && report.Count == 0 && !l.checked.Load() {
		report.Warnings = append(report.Warnings, result.Warnf(result.WarnScript, "the load made no call and no check"))
	}
	outcome.Report.Warnings = runner.ForScript(s, outcome.Report.Warnings)
	s.Test().Edit(func(o *result.Outcome) { o.Loads = append(o.Loads, outcome.Report) })
	for _, warning := range outcome.Report.Warnings {
		s.Test().Recorder().Warn(warning)
	}
	s.Run.Dialer.Ledger.NoteLoad(l.used(), outcome.Report)
	if failure := l.lateFailure.Load(); failure != nil {
		return nil, failure
	}
	return outcome, nil
}

// hooks prepares this process to run the users. owner gets the sessions that they share.
func (l *loadRun) hooks(owner *runner.Owner, users int) (load.Hooks, error) {
	opened, err := l.openPool(owner, users)
	l.garbage.users = l.share.Of(users)
	if err == nil && l.garbage.users <= fewUsers {
		l.garbage.tune()
	}
	newUser := func(ctx context.Context, vu int) load.User { return l.newUser(ctx, vu) }
	return load.Hooks{NewUser: newUser, Opened: opened, ServerUsage: l.meter.usage}, err
}

func (l *loadRun) used() (entries []*servers.Entry) {
	for entry := range l.servers.Range {
		entries = append(entries, entry.(*servers.Entry))
	}
	return entries
}

func (l *loadRun) noteServer(connection *servers.Connection) {
	if entry := connection.Entry(); entry != nil {
		l.servers.Store(entry, true)
	}
}
