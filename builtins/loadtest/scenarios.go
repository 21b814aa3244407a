package loadtest

import (
	"cmp"
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/load"
	"mcpe2e/engine/run/loads"
)

// ownLoadKeywords are those of scenario() that make sense only for a load of its own, and not for a group of a mix.
var ownLoadKeywords = []string{
	"start", "vus", "rate", "duration", "iterations", "ramp", "warmup", "graceful_stop", "thresholds", "abort_on_fail",
	"data_order", "server", "shared", "sessions", "listen", "progress", "back_off", "vanish",
}

// scenario is what scenario() returns. It stands for a load in scenarios(), and for a group in a mix.
type scenario struct {
	loads.Load
	// think is nil unless it was given.
	think *load.Think
	// ownLoad names what keeps it from being a group, if anything does.
	ownLoad string
}

var scenarioType = &api.Type[scenario]{
	Name: "scenario",
	Show: func(s scenario) string { return "<scenario " + s.Plan.Name + ">" },
	Held: func(s scenario) []starlark.Value { return s.Mix.Held() },
}

func newScenario(c *api.Call) (starlark.Value, error) {
	s := scenario{Load: loads.Load{Plan: loadPlan(c), Mix: mixOf(c, c.Arg("fn"))}, think: thinkOf(c.Arg("think"))}
	if len(s.Mix.Scenarios) == 0 {
		c.Arg("fn").Fail("there is nothing to run")
	}
	s.Plan.Name, s.Plan.Start = cmp.Or(s.Plan.Name, s.Mix.Scenarios[0].Name), c.Arg("start").Duration()
	if _, isMix := c.Arg("fn").Value.(*starlark.Dict); isMix {
		s.ownLoad = "a mix"
	} else if i := slices.IndexFunc(ownLoadKeywords, c.Passed); i >= 0 {
		s.ownLoad = ownLoadKeywords[i]
	}
	return scenarioType.New(s), nil
}

// asGroup returns the scenario as a group of the mix that is the argument a.
func (s scenario) asGroup(a api.Arg) loads.Scenario {
	if s.ownLoad != "" {
		a.Abort(a.Call().Errorf("scenario %q has %s of its own, so it cannot be a group of a mix", s.Plan.Name, s.ownLoad).
			WithHint("run it alongside the others with scenarios(first, second)"))
	}
	return loads.Scenario{Name: s.Plan.Name, Function: s.Mix.Scenarios[0].Function, Rows: s.Mix.Rows, Think: s.think}
}

func runScenarios(c *api.Call) (starlark.Value, error) {
	var all []loads.Load
	for _, value := range c.Rest {
		s, ok := api.Unwrap[scenario](value)
		if !ok {
			return nil, c.Errorf("got %s, want a scenario(...)", api.Describe(value)).
				WithHint(`give each as an argument: scenarios(scenario(browse, vus = 10), scenario(buy, rate = 5)), or scenarios(*a_list)`)
		}
		all = append(all, s.Load)
	}
	check := c.Arg("check").Bool()
	outcomes, err := loads.RunScenarios(c.Scope, all)
	if err != nil {
		return nil, err
	}
	return scenariosType.New(outcomes), verdict(c, outcomes.Failure(), check || outcomes.Void())
}

var scenariosType = &api.Type[load.Outcomes]{
	Name:  "scenarios_result",
	Doc:   "What `scenarios` returns. It is true if every scenario passed.",
	Truth: func(o load.Outcomes) bool { return o.Failure() == nil },
	Fields: []api.Field[load.Outcomes]{
		api.Plain("passed", "Whether every scenario passed.", func(o load.Outcomes) starlark.Bool { return o.Failure() == nil }),
		api.Plain("loads", "A dict of `load_result` by the scenario's name.", func(o load.Outcomes) *starlark.Dict {
			results := starlark.StringDict{}
			for _, outcome := range o.Each {
				results[outcome.Report.Name] = loadType.New(wholeOf(outcome))
			}
			return api.Dict(results)
		}),
	},
}
