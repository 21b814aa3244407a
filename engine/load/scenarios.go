package load

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"mcpe2e/engine/result"
)

// MostScenarios bounds the loads that run together.
const MostScenarios = 100

// ResolveScenarios is Resolve for loads that run together. The limits apply to them as a whole.
func ResolveScenarios(plans []Plan, limits Limits) ([]Plan, error) {
	if len(plans) == 0 || len(plans) > MostScenarios {
		return nil, mistake("scenarios: got %d, want from 1 to %d", len(plans), MostScenarios)
	}
	var resolved []Plan
	var users int
	for i, plan := range plans {
		if slices.ContainsFunc(resolved, func(other Plan) bool { return other.Name == plan.Name }) {
			return nil, mistake("two scenarios are named %q", plan.Name).WithHint("name one with scenario(fn, name = ...)")
		}
		plan, err := plan.Resolve(limits)
		if err != nil {
			return nil, plans[i].inScenario(result.AsFailure(err, result.KindScript))
		}
		plan.Scenario, plan.TimeLimit = i, plan.TimeLimit-plan.Start
		resolved, users = append(resolved, plan), users+plan.VUs
	}
	if most := min(cmp.Or(limits.MaxVUs, MostVUs), MostVUs); users > most {
		return nil, result.Failf(result.KindConfig, "the scenarios ask for %d users in all, and at most %d are allowed", users, most).
			WithHint("lower their vus; a scenario with a rate uses virtual users too")
	}
	return resolved, nil
}

func (p Plan) inScenario(failure *result.Failure) *result.Failure {
	return reworded(failure, "scenario %q: %s", p.Name, failure.Message)
}

// Outcomes are the scenarios of RunScenarios, once they have ended.
type Outcomes struct {
	Each []*Outcome
	// Stop is why they were all ended early, if they were.
	Stop *result.Failure
}

// Failure returns why the scenarios did not all pass, or nil if they did.
func (o Outcomes) Failure() *result.Failure {
	for _, outcome := range o.Each {
		if o.Stop == nil && outcome.failure != nil {
			return outcome.judge.plan.inScenario(outcome.failure)
		}
	}
	return o.Stop
}

// Void reports whether something other than the server ended the scenarios.
func (o Outcomes) Void() bool { return o.Stop != nil && isFatal(o.Stop.Kind) }

// RunScenarios runs resolved plans side by side, each from its Start and with its own hooks. One that stops early
// stops the others, since they would no longer be the load that was asked for.
func RunScenarios(ctx context.Context, plans []Plan, hooks []Hooks) Outcomes {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var running sync.WaitGroup
	var fleet *sharedFleet
	if hooks[0].Fleet != nil {
		fleet = newSharedFleet(hooks[0].Fleet, plans)
		running.Go(func() { fleet.run(ctx, stop) })
	}
	outcomes := Outcomes{Each: make([]*Outcome, len(plans))}
	for i, plan := range plans {
		own := hooks[i]
		own.stopping = func(why *result.Failure) { stop(plan.inScenario(why)) }
		running.Go(func() {
			if fleet != nil {
				own.Fleet = fleet.lanes[i]
			} else {
				new(alarm).wait(ctx, plan.Start, nil)
			}
			outcome := Run(ctx, plan, own)
			if outcomes.Each[i] = outcome; outcome.Report.Stopped != "" {
				own.stopping(outcome.failure)
			} else if own.Send != nil {
				own.Send(&Interval{Scenario: plan.Scenario, Finished: true})
			}
		})
	}
	if running.Wait(); ctx.Err() != nil {
		outcomes.Stop = result.Stopped(ctx)
	}
	return outcomes
}
