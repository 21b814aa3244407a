package load

import (
	"context"
	"slices"
	"time"

	"mcpe2e/engine/result"
)

const (
	// A search waits for recovery for recoveryProbes times a probe's length, and for at least shortestRecovery.
	recoveryProbes   = 6
	shortestRecovery = time.Minute
	// recoveryPause is the time between checks.
	recoveryPause = 500 * time.Millisecond
	// recoveredSlackMs is added to the time that counts as usual, since a check is one sample.
	recoveredSlackMs = 50
)

// recovery waits after a failed probe until the server has worked off what the probe left behind.
// Otherwise the next probe would fail too, at a rate that the server can do.
type recovery struct {
	plan  Plan
	hooks Hooks
	rows  *rowDealer
	// healthy is the first probe that passed, or nil.
	healthy *result.Load
	// proven holds the groups that have succeeded, so that a group which always fails is not waited for.
	proven map[string]bool
	// givenUp is the warning of a wait that ran out. No other is begun after that.
	givenUp []result.Warning
}

// newRecovery derives a check from a search's plan: one user runs each group once.
func newRecovery(plan Plan, hooks Hooks, rows *rowDealer) *recovery {
	plan.Name += ", waiting for recovery"
	plan.Groups = slices.Clone(plan.Groups)
	for i := range plan.Groups {
		if group := &plan.Groups[i]; group.Weight > 0 {
			group.Weight, group.Think = 1, &Think{}
			plan.Iterations++
		}
	}
	plan.VUs, plan.Duration, plan.Warmup, plan.Rules, plan.BackOff = 1, 0, 0, nil, false
	return &recovery{plan: plan, hooks: hooks, rows: rows, proven: map[string]bool{}}
}

func (r *recovery) note(probe *result.Load) {
	if r.healthy == nil && probe.Passed {
		r.healthy = probe
	}
	for name, group := range probe.Groups {
		r.proven[name] = r.proven[name] || group.Errors < group.Count
	}
}

// await returns when the server has recovered from a probe, or after patience. The next probe meets, and reports,
// whatever else ends it.
func (r *recovery) await(ctx context.Context, probe Plan, patience time.Duration) {
	patience = min(patience, max(recoveryProbes*probe.length(), shortestRecovery))
	var before *result.Load
	var pause alarm
	for began := time.Now(); r.givenUp == nil; pause.wait(ctx, recoveryPause, nil) {
		check := runWithRows(ctx, r.plan, r.hooks, r.rows).Report
		if check.Stopped != "" || r.isRecovered(check, before) {
			return
		}
		if before = check; time.Since(began) >= patience {
			r.givenUp = append(r.givenUp, loadWarning("the server had not recovered %v after the probe at %s a second, so lower rates may have failed for that reason",
				patience.Round(time.Second), number(probe.Rate)))
		}
	}
}

// isRecovered compares a check with a healthy probe. Until there is one, the check must have stopped getting faster.
func (r *recovery) isRecovered(check, before *result.Load) bool {
	for name, group := range check.Groups {
		if group.Errors > 0 && (r.proven[name] || group.ErrorsByKind[result.KindTimeout] > 0) {
			return false
		}
		switch took := group.MaxMs; {
		case took == nil:
		case r.healthy != nil:
			if usual := r.healthy.Groups[name].P95Ms; usual != nil && *took > 2**usual+recoveredSlackMs {
				return false
			}
		case before == nil || before.Groups[name].MaxMs == nil || *before.Groups[name].MaxMs > 1.25**took+recoveredSlackMs:
			return false
		}
	}
	return true
}
