// Package loads runs a script's functions as the virtual users of a load, in this process or on workers.
package loads

import (
	"encoding/json"
	"slices"
	"strconv"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/load"
	"mcpe2e/engine/mcp/wire"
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
	// Samples, if set, gets every call.
	Samples *SampleWriter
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
	Server *servers.Server
	Shared starlark.Value
	Habits
}

// Habits say how a load's users treat their sessions.
type Habits struct {
	Sessions Sessions
	Client   wire.LoadOptions
	// Vanish is the share of sessions that are dropped without being ended.
	Vanish float64
}

// Load is a mix with the plan by which it runs. The plan's groups and rows come from the mix.
type Load struct {
	Mix  Mix
	Plan load.Plan
}

// Run runs a load test, alone and off the test's clock.
func Run(s *runner.Scope, asked Load) (outcome *load.Outcome, err error) {
	b := newBatch(s)
	l, err := b.add(asked)
	if err != nil {
		return nil, err
	}
	if l.plan, err = l.plan.Resolve(optionsOf(s).Limits); err != nil {
		return nil, err
	}
	err = b.run(func(hooks []load.Hooks) []*load.Outcome {
		outcome = load.Run(s.Ctx, l.plan, hooks[0])
		return []*load.Outcome{outcome}
	})
	return outcome, err
}

// Capacity is Run for a search of the highest rate that passes.
func Capacity(s *runner.Scope, mix Mix, search load.Search) (outcome *load.Outcome, err error) {
	b := newBatch(s)
	l, err := b.add(Load{mix, search.Plan})
	if err != nil {
		return nil, err
	}
	search.Plan = l.plan
	if search, err = search.Resolve(optionsOf(s).Limits); err != nil {
		return nil, err
	}
	l.plan = search.Plan
	l.plan.Rate = search.MinRate // The search may end before it needs more sessions than that.
	err = b.run(func(hooks []load.Hooks) []*load.Outcome {
		outcome = load.Capacity(s.Ctx, search, hooks[0])
		return []*load.Outcome{outcome}
	})
	return outcome, err
}

// RunScenarios is Run for several loads at once.
func RunScenarios(s *runner.Scope, asked []Load) (outcomes load.Outcomes, err error) {
	b := newBatch(s)
	var plans []load.Plan
	for _, scenario := range asked {
		l, err := b.add(scenario)
		if err != nil {
			return outcomes, err
		}
		plans = append(plans, l.plan)
	}
	if plans, err = load.ResolveScenarios(plans, optionsOf(s).Limits); err != nil {
		return outcomes, err
	}
	for i, l := range b.loads {
		l.plan = plans[i]
	}
	err = b.run(func(hooks []load.Hooks) []*load.Outcome {
		outcomes = load.RunScenarios(s.Ctx, plans, hooks)
		return outcomes.Each
	})
	return outcomes, err
}

// loadRun is what the virtual users of one load share.
type loadRun struct {
	Mix
	*batch
	// plan is only this process's share on a worker.
	plan load.Plan
	// name tells the random numbers of this load's users from those of the test's other loads.
	name string
	// pooled are the connections of sessions = "shared" or a number.
	pooled []*servers.Connection
	// filesEach is how many open files have been reserved for each session.
	filesEach atomic.Int64
	// ended counts the users' sessions that have ended, so that the right share of them vanishes.
	ended atomic.Int64
}

// add checks that a load may run here, and completes its mix and its plan, which has yet to be resolved.
func (b *batch) add(asked Load) (*loadRun, error) {
	s, mix, plan := b.scope, asked.Mix, asked.Plan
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
	if mix.Server == nil && mix.takesClient() {
		return nil, s.NoServer()
	}
	mix.Sessions = mix.Sessions.orDefault(mix.Server)
	if err := mix.checkVanish(); err != nil {
		return nil, err
	}
	// Without vus, the number of users is only a generous guess, and the script may not have so many accounts.
	plan.Rotate = plan.VUs > 0 && mix.hasAccountPerUser()

	for _, scenario := range mix.Scenarios {
		hasRows := len(scenario.Rows)+len(mix.Rows) > 0
		usesRows := scenario.Function.Takes(script.RowParam) || scenario.takesClient() && mix.Server.DependsOnRow()
		plan.Groups = append(plan.Groups, load.Group{
			Name: scenario.Name, Weight: scenario.Weight, Rows: len(scenario.Rows), Think: scenario.Think,
			UsesRows: usesRows && hasRows || scenario.Function.Needs(script.RowParam),
		})
	}
	plan.Rows, plan.Seed, plan.Sessions = len(mix.Rows), s.Run.Header.Seed, mix.Sessions.String()
	plan.EveryCall, plan.Reconnects = optionsOf(s).Samples != nil, mix.Sessions == SessionPerIteration
	plan.StartTimeout = wire.Server{}.CallTimeout()
	if mix.Server != nil {
		plan.StartTimeout = mix.Server.Config.CallTimeout()
	}
	count := runner.Value[loadCount](s.Test().Values())
	*count++
	name := s.Test().ID() + " load " + strconv.Itoa(int(*count))
	l := &loadRun{Mix: mix, batch: b, plan: plan, name: name}
	b.loads = append(b.loads, l)
	return l, script.Freeze(mix.Held()...)
}

// Held returns the Starlark values that the mix keeps.
func (m Mix) Held() []starlark.Value {
	held := slices.Concat(m.Rows, m.Server.Held(), []starlark.Value{m.Shared})
	for _, scenario := range m.Scenarios {
		held = append(append(held, scenario.Function.Function), scenario.Rows...)
	}
	return held
}

func (s Scenario) takesClient() bool { return s.Function.Takes(script.ClientParam) }
func (m Mix) takesClient() bool      { return slices.ContainsFunc(m.Scenarios, Scenario.takesClient) }

// hasAccountPerUser reports whether a server function can give each user a server, and so an account, of its own.
func (m Mix) hasAccountPerUser() bool {
	return m.Server != nil && (m.Server.Function.Takes(script.ContextParam) || m.Sessions == SessionPerUser && m.Server.DependsOnRow())
}
