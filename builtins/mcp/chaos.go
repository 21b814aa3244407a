package mcp

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/chaos"
	"mcpe2e/engine/text/suggest"
)

// readChaos reads a dict of faults. Unless that has a seed, they follow the run's.
func readChaos(a api.Arg) *chaos.Plan {
	plan := &chaos.Plan{Seed: a.Call().Scope.Run.Header.Seed}
	for _, item := range a.Items() {
		switch key, value := a.Part(item[0]).Text(), a.Part(item[1]); key {
		case "latency":
			bounds, isPair := value.Value.(starlark.Sequence)
			if !isPair {
				plan.MinLatency, plan.MaxLatency = value.Duration(), value.Duration()
			} else if pair := value.List(); bounds.Len() == 2 {
				plan.MinLatency, plan.MaxLatency = a.Part(pair[0]).Duration(), a.Part(pair[1]).Duration()
			} else {
				value.Reject("a latency that is a duration or a (min, max) pair")
			}
		case "drop":
			plan.Drop = value.Float()
		case "cut":
			plan.Cut = value.Float()
		case "malformed":
			plan.Malformed = value.Float()
		case "methods":
			plan.Methods = value.Texts()
		case "seed":
			plan.Seed = int64(value.Int())
		default:
			a.Fail("there is no option %q; %s", key, suggest.Hint(key, []string{"latency", "drop", "cut", "malformed", "methods", "seed"}, "options"))
		}
	}
	if _, err := chaos.New(*plan); err != nil {
		a.Fail("%v", err)
	}
	return plan
}
