// Package loadtest gives scripts load tests and capacity searches.
package loadtest

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/load"
	"mcpe2e/engine/run/loads"
)

// commonParams are those of both load() and capacity().
const commonParams = `mix = None, vus = None, duration = None, data = None, data_order = None, thresholds = None,
	server = None, name = None, shared = None, think = None, warmup = None, graceful_stop = None, sessions = None, check = True`

const loadParams = "*_, " + commonParams + ", iterations = None, ramp = None, rate = None, abort_on_fail = False"

// Library holds load, capacity and their results.
var Library = api.Library{
	Title: "Load",
	Funcs: []*api.Func{{
		Name: "load", Returns: "load_result", Params: loadParams, Run: runLoad,
		Doc:     "Runs a load test now, alone, and gives its result. It takes keywords only; [Load tests](load.md) explains each. With a file's name first, `load` is Starlark's import statement instead.",
		Example: `load(vus = 50, ramp = "10s", duration = "1m", mix = {browse: 70, buy: 30}, data = products, thresholds = ["p95 < 400ms"])`,
	}, {
		Name: "load_test", Returns: "load_result", Params: loadParams, Run: runLoad,
		Doc:     "The same as `load`, for editors and formatters that take every `load` for an import.",
		Example: `load_test(vus = 5, iterations = 100, mix = browse, data = products)`,
	}, {
		Name: "capacity", Returns: "capacity_result", Params: "*, max_rate, min_rate = None, precision = None, target_rate = None, " + commonParams, Run: runCapacity,
		Doc:     "Searches for the highest rate that keeps the thresholds, holding each rate that it tries for `duration`.",
		Example: `found = capacity(mix = browse, data = products, thresholds = ["p95 < 200ms"], max_rate = 2000)`,
	}, {
		Name: "scenario", Params: "fn, *, name = None, data = None, think = None", Run: newScenario,
		Doc:     "A key for `mix` with a name, data or think time of its own.",
		Example: `load(vus = 10, mix = {scenario(browse, data = products, think = (1, 3)): 9, buy: 1})`,
	}},
	Types: []api.TypeDoc{statsType.Describe(), describeOwn(loadType, statsType), describeOwn(capacityType, loadType)},
}

func runLoad(c *api.Call) (starlark.Value, error) {
	if len(c.Rest) > 0 {
		return nil, c.Errorf("a load test takes keywords only").
			WithHint(`load(vus = 10, mix = fn) runs a load; an import is a statement of its own at the top level, with plain strings: load("lib.star", "name")`)
	}
	plan := commonPlan(c)
	plan.Iterations, plan.AbortOnFail = int64(c.Arg("iterations").Count()), c.Arg("abort_on_fail").Bool()
	plan.Rate = positive(c.Arg("rate"))
	plan.Ramp, plan.Stages = rampOf(c.Arg("ramp"))
	check := c.Arg("check").Bool()
	outcome, err := loads.Run(c.Scope, mixOf(c), plan)
	if err != nil {
		return nil, err
	}
	return loadType.New(wholeOf(outcome)), verdict(c, outcome, check)
}

func runCapacity(c *api.Call) (starlark.Value, error) {
	search := load.Search{
		Plan: commonPlan(c), MinRate: positive(c.Arg("min_rate")), MaxRate: positive(c.Arg("max_rate")),
		Precision: positive(c.Arg("precision")), TargetRate: positive(c.Arg("target_rate")),
	}
	check := c.Arg("check").Bool()
	outcome, err := loads.Capacity(c.Scope, mixOf(c), search)
	if err != nil {
		return nil, err
	}
	return capacityType.New(wholeOf(outcome)), verdict(c, outcome, check)
}

// verdict gives the load's failure. check = False hands back what the server did, but not a
// mistake in the script or its set-up, which leaves no figures to judge.
func verdict(c *api.Call, outcome *load.Outcome, check bool) error {
	c.Scope.Latest.Connection = nil
	failure := outcome.Failure()
	if failure != nil && (check || outcome.Void()) {
		return failure
	}
	return nil
}
