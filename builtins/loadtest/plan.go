package loadtest

import (
	"cmp"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/load"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/loads"
	"mcpe2e/engine/run/runner"
)

func commonPlan(c *api.Call) load.Plan {
	plan := load.Plan{
		Name: c.Arg("name").Text(), VUs: c.Arg("vus").Count(), Duration: c.Arg("duration").Timeout(),
		DataOrder: c.Arg("data_order").Text(), Warmup: c.Arg("warmup").Duration(), Rules: rulesOf(c),
		BackOff: c.Arg("back_off").Bool(), FirstEvents: c.Arg("progress").Bool(),
	}
	if think := thinkOf(c.Arg("think")); think != nil {
		plan.Think = *think
	}
	if stop := c.Arg("graceful_stop"); stop.Given() {
		plan.GracefulStop = new(stop.Duration())
	}
	return plan
}

// loadPlan is commonPlan with the keywords that a capacity search lacks.
func loadPlan(c *api.Call) load.Plan {
	plan := commonPlan(c)
	plan.Iterations, plan.AbortOnFail = int64(c.Arg("iterations").Count()), c.Arg("abort_on_fail").Bool()
	plan.Rate = positive(c.Arg("rate"))
	plan.Ramp, plan.Stages = rampOf(c.Arg("ramp"))
	return plan
}

func positive(a api.Arg) float64 {
	number := a.Float()
	if a.Given() && number <= 0 {
		a.Reject("a number above zero")
	}
	return number
}

func isList(a api.Arg) bool {
	return a.Given() && (a.Value.Type() == "list" || a.Value.Type() == "tuple")
}

func pairOf(a api.Arg, want string) (first, second api.Arg) {
	if !isList(a) || starlark.Len(a.Value) != 2 {
		a.Reject(want)
	}
	pair := a.List()
	return a.Part(pair[0]), a.Part(pair[1])
}

func thinkOf(a api.Arg) *load.Think {
	if !a.Given() {
		return nil
	}
	least, most := a, a
	if isList(a) {
		least, most = pairOf(a, "a duration or a (min, max) pair")
	}
	return &load.Think{Min: least.Duration(), Max: most.Duration()}
}

func rampOf(a api.Arg) (ramp time.Duration, stages []load.Stage) {
	if !isList(a) {
		return a.Duration(), nil
	}
	for _, stage := range a.List() {
		stages = append(stages, stageOf(a.Part(stage)))
	}
	if len(stages) == 0 {
		a.Fail("the list of stages is empty")
	}
	return 0, stages
}

func stageOf(a api.Arg) load.Stage {
	if !isList(a) || starlark.Len(a.Value) < 2 || starlark.Len(a.Value) > 3 {
		a.Reject(`stages such as [("30s", 50), ("1m", 50, "peak")]`)
	}
	parts := a.List()
	stage := load.Stage{Duration: a.Part(parts[0]).Duration(), Target: a.Part(parts[1]).Float()}
	if len(parts) == 3 {
		stage.Name = a.Part(parts[2]).Text()
	}
	return stage
}

func rulesOf(c *api.Call) (rules []load.Rule) {
	a := c.Arg("thresholds")
	add := func(scope string, texts api.Arg) {
		for _, text := range texts.Texts() {
			rule, err := load.ParseRule(scope, text)
			a.Abort(err)
			rules = append(rules, rule)
		}
	}
	if _, byScope := a.Value.(starlark.IterableMapping); !byScope {
		add("all", a)
		return rules
	}
	for _, item := range a.Items() {
		scope, before := a.Part(item[0]).Text(), len(rules)
		if add(scope, a.Part(item[1])); len(rules) == before {
			c.Scope.Warn(result.Warnf(result.WarnScript, "thresholds has no rule for %q", scope))
		}
	}
	return rules
}

func mixOf(c *api.Call, weighted api.Arg) loads.Mix {
	mix := loads.Mix{
		Rows: rowsOf(c.Arg("data")), Server: mcp.ServerOf(c.Arg("server")),
		Shared: cmp.Or(c.Arg("shared").Value, starlark.Value(starlark.None)), Habits: habitsOf(c),
	}
	if !weighted.Given() {
		weighted.Reject("a function, or a dict of functions and their weights")
	}
	if _, isDict := weighted.Value.(*starlark.Dict); !isDict {
		mix.Scenarios = []loads.Scenario{scenarioOf(weighted, 1)}
		return mix
	}
	for _, item := range weighted.Items() {
		mix.Scenarios = append(mix.Scenarios, scenarioOf(weighted.Part(item[0]), weighted.Part(item[1]).Float()))
	}
	return mix
}

func rowsOf(a api.Arg) []starlark.Value {
	rows := a.Rows()
	if a.Given() && len(rows) == 0 {
		a.Abort(result.Failf(result.KindData, "the load's data is empty"))
	}
	return rows
}

func habitsOf(c *api.Call) loads.Habits {
	habits := loads.Habits{
		Sessions: sessionsOf(c.Arg("sessions")), Vanish: c.Arg("vanish").Float(),
		Client: wire.LoadOptions{NoListen: !c.Arg("listen").Bool(), Progress: c.Arg("progress").Bool()},
	}
	if !(habits.Vanish >= 0 && habits.Vanish <= 1) {
		c.Arg("vanish").Reject("a share from 0 to 1, such as 0.1 for one session in ten")
	}
	return habits
}

func sessionsOf(a api.Arg) loads.Sessions {
	name, named := a.Value.(starlark.String)
	if !named {
		return loads.Sessions(a.Count())
	}
	mode, known := loads.SessionModes[string(name)]
	if !known {
		a.Reject(`"per_vu", "per_iteration", "shared" or a number`)
	}
	return mode
}

func scenarioOf(a api.Arg, weight float64) (group loads.Scenario) {
	if described, ok := api.Unwrap[scenario](a.Value); ok {
		group = described.asGroup(a)
	} else {
		fn := api.As[*starlark.Function](a, "a function or a scenario(...)")
		workflow, err := runner.BindWorkflow(fn)
		a.Abort(err)
		group = loads.Scenario{Name: fn.Name(), Function: workflow}
	}
	group.Weight = weight
	return group
}
