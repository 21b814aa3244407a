// Package loadtest gives scripts load tests and capacity searches.
package loadtest

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/loads"
)

// commonParams are those of load(), capacity() and scenario().
const commonParams = `vus = None, duration = None, data = None, data_order = None, thresholds = None,
	server = None, name = None, shared = None, think = None, warmup = None, graceful_stop = None, sessions = None,
	listen = True, progress = False, back_off = False, vanish = None`

const (
	shapeParams = commonParams + ", iterations = None, ramp = None, rate = None, abort_on_fail = False"
	loadParams  = "*_, mix = None, " + shapeParams + ", check = True"
)

// Library holds load, capacity and their results.
var Library = api.Library{
	Title: "Load",
	Funcs: []*api.Func{{
		Name: "load", Returns: "load_result", Params: loadParams, Run: runLoad,
		Doc:     "Runs a load test now, while no other test runs, and returns its result. All arguments must be passed by name; [Load tests](load.md) explains each. If the first argument is a file name, `load` is Starlark's import statement instead.",
		Example: `load(vus = 50, ramp = "10s", duration = "1m", mix = {browse: 70, buy: 30}, data = products, thresholds = ["p95 < 400ms"])`,
	}, {
		Name: "load_test", Returns: "load_result", Params: loadParams, Run: runLoad,
		Doc:     "The same as `load`, for editors and formatters that treat every `load` as an import.",
		Example: `load_test(vus = 5, iterations = 100, mix = browse, data = products)`,
	}, {
		Name: "capacity", Returns: "capacity_result", Params: "*, max_rate, min_rate = None, precision = None, target_rate = None, mix = None, " + commonParams + ", check = True", Run: runCapacity,
		Doc:     "Searches for the highest rate at which the thresholds pass. Each rate that it tries runs for `duration`.",
		Example: `found = capacity(mix = browse, data = products, thresholds = ["p95 < 200ms"], max_rate = 2000)`,
	}, {
		Name: "scenario", Params: "fn, *, start = None, " + shapeParams, Run: newScenario,
		Doc:     "Describes a load test of a function or a mix, for use in `scenarios`. It begins after the delay `start`. A scenario that sets only `name`, `data` and `think` can also be a key of `mix`.",
		Example: `load(vus = 10, mix = {scenario(browse, data = products, think = (1, 3)): 9, buy: 1})`,
	}, {
		Name: "scenarios", Returns: "scenarios_result", Params: "*scenarios, check = True", Run: runScenarios,
		Doc:     "Runs several load tests at once, each with its own virtual users or rate, start time and thresholds.",
		Example: `scenarios(scenario(browse, vus = 50, duration = "2m", data = products), scenario(buy, rate = 20, start = "1m", duration = "30s"))`,
	}},
	Types: []api.TypeDoc{statsType.Describe(), describeOwn(loadType, statsType), describeOwn(capacityType, loadType), scenariosType.Describe()},
}

func runLoad(c *api.Call) (starlark.Value, error) {
	if len(c.Rest) > 0 {
		return nil, c.Errorf("a load test takes keywords only").
			WithHint(`to run a load test, write load(vus = 10, mix = fn); to import, write a separate statement outside any function, with string literals: load("lib.star", "name")`)
	}
	plan, check := loadPlan(c), c.Arg("check").Bool()
	outcome, err := loads.Run(c.Scope, loads.Load{Mix: mixOf(c, c.Arg("mix")), Plan: plan})
	if err != nil {
		return nil, err
	}
	return loadType.New(wholeOf(outcome)), verdict(c, outcome.Failure(), check || outcome.Void())
}

func runCapacity(c *api.Call) (starlark.Value, error) {
	search := load.Search{
		Plan: commonPlan(c), MinRate: positive(c.Arg("min_rate")), MaxRate: positive(c.Arg("max_rate")),
		Precision: positive(c.Arg("precision")), TargetRate: positive(c.Arg("target_rate")),
	}
	check := c.Arg("check").Bool()
	outcome, err := loads.Capacity(c.Scope, mixOf(c, c.Arg("mix")), search)
	if err != nil {
		return nil, err
	}
	return capacityType.New(wholeOf(outcome)), verdict(c, outcome.Failure(), check || outcome.Void())
}

// verdict returns the load's failure if that is binding. check = False hands back what the server did, but not a
// mistake in the script or its set-up, which leaves no figures to judge.
func verdict(c *api.Call, failure *result.Failure, binding bool) error {
	c.Scope.Latest.Connection = nil
	if failure != nil && binding {
		return failure
	}
	return nil
}
