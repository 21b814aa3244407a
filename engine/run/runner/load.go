package runner

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/load"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
)

// Scenario is one group of a mix.
type Scenario struct {
	Name     string
	Function *Function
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
	Server   *Server
	Shared   starlark.Value
	Sessions Sessions
}

// Load runs a load test, alone and off the test's clock. The plan's groups and rows come from the mix.
func (s *Scope) Load(mix Mix, plan load.Plan) (*load.Outcome, error) {
	l, err := s.prepareLoad(mix, &plan)
	if err != nil {
		return nil, err
	}
	if plan, err = plan.Resolve(s.File.Run.LoadLimits); err != nil {
		return nil, err
	}
	return l.run(plan.VUs, func(hooks load.Hooks) *load.Outcome { return load.Run(s.Ctx, plan, hooks) })
}

// Capacity is Load for a search of the highest rate that passes.
func (s *Scope) Capacity(mix Mix, search load.Search) (*load.Outcome, error) {
	l, err := s.prepareLoad(mix, &search.Plan)
	if err != nil {
		return nil, err
	}
	if search, err = search.Resolve(s.File.Run.LoadLimits); err != nil {
		return nil, err
	}
	return l.run(search.Plan.VUs, func(hooks load.Hooks) *load.Outcome { return load.Capacity(s.Ctx, search, hooks) })
}

// loadRun is what the virtual users of one load share.
type loadRun struct {
	Mix
	scope *Scope
	// name tells the random numbers of this load's users from those of the test's other loads.
	name string
	// share is set on a worker.
	share load.Share
	// pooled are the connections of sessions = "shared" or a number.
	pooled  []*Connection
	meter   serverMeter
	garbage collector
	// servers holds the *ledgerEntry of each server that a user reached.
	servers sync.Map
	// checked is set once a user has made an assertion.
	checked atomic.Bool
	// lateFailure is the first failure of a clean-up that ran when a user left.
	lateFailure atomic.Pointer[result.Failure]
}

func (s *Scope) prepareLoad(mix Mix, plan *load.Plan) (*loadRun, error) {
	if s.Place != InTest && s.Place != InTopLevel {
		return nil, s.Refuse("a load")
	}
	if err := s.permitLoad(); err != nil {
		return nil, err
	}
	if mix.Server == nil {
		mix.Server = s.Actor.Server
	}
	mix.Server = s.replace(mix.Server)
	if mix.Server == nil && slices.ContainsFunc(mix.Scenarios, Scenario.takesClient) {
		return nil, s.noServer()
	}
	mix.Sessions = mix.Sessions.orDefault(mix.Server)

	for _, scenario := range mix.Scenarios {
		hasRows := len(scenario.Rows)+len(mix.Rows) > 0
		usesRows := scenario.Function.takes(rowParam) || scenario.takesClient() && mix.Server.dependsOnRow()
		plan.Groups = append(plan.Groups, load.Group{
			Name: scenario.Name, Weight: scenario.Weight, Rows: len(scenario.Rows), Think: scenario.Think,
			UsesRows: usesRows && hasRows || scenario.Function.needs(rowParam),
		})
	}
	plan.Rows, plan.Seed, plan.Sessions = len(mix.Rows), s.File.Run.Header.Seed, mix.Sessions.String()
	plan.StartTimeout = wire.Server{}.CallTimeout()
	if mix.Server != nil {
		plan.StartTimeout = mix.Server.Config.CallTimeout()
	}
	s.test.loadCount++
	name := s.test.test.ID + " load " + strconv.Itoa(s.test.loadCount)
	return &loadRun{Mix: mix, scope: s, name: name, meter: serverMeter{file: s.File}}, mix.freeze()
}

func (m Mix) freeze() error {
	reached := slices.Concat(m.Rows, m.Server.Held(), []starlark.Value{m.Shared})
	for _, scenario := range m.Scenarios {
		reached = append(append(reached, scenario.Function.Function), scenario.Rows...)
	}
	return script.Freeze(reached...)
}

func (s Scenario) takesClient() bool { return s.Function.takes(clientParam) }

func (l *loadRun) run(users int, generate func(load.Hooks) *load.Outcome) (outcome *load.Outcome, err error) {
	s := l.scope
	if err := s.Exercise("a load"); err != nil {
		return nil, err
	}
	s.test.clock.uncounted(func() {
		s.test.turn.runAlone(func() { outcome, err = l.runAlone(users, generate) })
	})
	return outcome, err
}

func (l *loadRun) runAlone(users int, generate func(load.Hooks) *load.Outcome) (_ *load.Outcome, err error) {
	s := l.scope
	if reason := s.File.Run.halted(); reason != "" && s.Ctx.Err() == nil {
		return nil, &Skip{Reason: reason}
	}
	var owner Owner
	defer func() {
		if failure := owner.end(s); failure != nil && err == nil {
			err = failure
		}
	}()
	var hooks load.Hooks
	if s.File.Run.Workers != nil {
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
		s.File.Run.stream.Emit(result.Event{Type: result.LoadProgressed, Slot: &s.test.slot, TestID: s.test.test.ID, Progress: &progress})
	}
	outcome := generate(hooks)
	if hooks.Fleet != nil && len(outcome.Report.Workers) == 0 {
		return nil, outcome.Failure() // it never began, so there are no figures to show
	}
	if report := outcome.Report; report.Passed && report.Count == 0 && !l.checked.Load() {
		report.Warnings = append(report.Warnings, result.Warnf(result.WarnScript, "the load made no call and no check"))
	}
	outcome.Report.Warnings = ForScript(s, outcome.Report.Warnings)
	s.test.record.addLoad(outcome.Report)
	s.File.Run.ledger.noteLoad(l.used(), outcome.Report)
	if failure := l.lateFailure.Load(); failure != nil {
		return nil, failure
	}
	return outcome, nil
}

// hooks readies this process to run the users. owner gets the sessions that they share.
func (l *loadRun) hooks(owner *Owner, users int) (load.Hooks, error) {
	opened, err := l.openPool(owner, users)
	l.garbage.users = l.share.Of(users)
	if err == nil && l.garbage.users <= fewUsers {
		l.garbage.tune()
	}
	newUser := func(ctx context.Context, vu int) load.User { return l.newUser(ctx, vu) }
	return load.Hooks{NewUser: newUser, Opened: opened, ServerUsage: l.meter.usage}, err
}

func (l *loadRun) used() (entries []*ledgerEntry) {
	for entry := range l.servers.Range {
		entries = append(entries, entry.(*ledgerEntry))
	}
	return entries
}

func (l *loadRun) noteServer(connection *Connection) {
	if entry := connection.entry.Load(); entry != nil {
		l.servers.Store(entry, true)
	}
}
