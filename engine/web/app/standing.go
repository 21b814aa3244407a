package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// Standing is the state of one suite on a target. The home page, the history and notices all read it.
type Standing struct {
	Suite  string `json:"suite"`
	Answer Answer `json:"answer"`
	// Reason follows the suite's name.
	Reason string `json:"reason"`
	// Details are its failures or regressions, a sentence each.
	Details []string `json:"details,omitempty"`
	// Run is the one that decides. It is zero for a suite that must count and has not run.
	Run store.Entry `json:"run,omitzero"`
	// Since is the run that Run was compared with, if any.
	Since *result.RunRef `json:"since,omitempty"`
	// CanSetAside says that the whole suite has run since, with other settings, so an editor may take Run out of the state.
	CanSetAside bool `json:"can_set_aside,omitempty"`

	// troubles are the runs that have something wrong, newest first.
	troubles []troubledRun
}

type troubledRun struct {
	store.Entry
	*findings
	reason string
}

// gravest returns the newest of the runs with the gravest trouble. There must be one.
func gravest(runs []troubledRun) troubledRun {
	return slices.MaxFunc(runs, func(a, b troubledRun) int { return a.trouble.gravity() - b.trouble.gravity() })
}

// worst returns the first of the standings with the worst answer. There must be one.
func worst(standings []Standing) Standing {
	return slices.MaxFunc(standings, func(a, b Standing) int { return slices.Index(answers, a.Answer) - slices.Index(answers, b.Answer) })
}

// standing is the one rule: a suite stands as the worst of its runs that no later run has replaced.
// The caller holds a.mu, and has updated the ledger.
func (a *Assessor) standing(ctx context.Context, q querier, target Target, suite string, runs []*evidence) (Standing, error) {
	baseline, err := baselineID(ctx, q, suite, target.Name)
	if err != nil {
		return Standing{}, err
	}
	var each []Standing
	var troubles []troubledRun
	ranWhole, completedSince := false, false
	for _, run := range slices.Backward(runs) {
		if aside, err := doc[int](ctx, q, nil, `SELECT count(*) FROM set_aside WHERE run = ?`, run.ID); err != nil {
			return Standing{}, err
		} else if aside > 0 {
			continue
		}
		one, err := a.standingBy(ctx, q, target, run, baseline)
		if err != nil {
			return Standing{}, err
		}
		if completedSince && one.Answer != NotReady {
			continue // it was kept for a regression, which a newer baseline accepts
		}
		if one.CanSetAside = completedSince; completedSince {
			one.Reason += "; it has since run only with other settings or an older version"
		}
		each, troubles = append(each, one), append(troubles, one.troubles...)
		ranWhole, completedSince = ranWhole || !run.Filtered(), completedSince || !run.Filtered() && run.complete()
	}
	if len(each) == 0 {
		return Standing{Suite: suite, Answer: Unknown, Reason: "has not run on it"}, nil
	}
	// Where all is well, the whole run speaks for the suite.
	if each = slices.DeleteFunc(each, func(s Standing) bool { return ranWhole && s.Answer == Ready && s.Run.Filtered() }); !ranWhole {
		each = append(each, Standing{Suite: suite, Answer: Unknown, Reason: "has run only in part", Run: each[0].Run})
	}
	state := worst(each)
	if state.troubles = troubles; len(troubles) > 0 {
		if other := gravest(troubles); other.ID != state.Run.ID {
			state.Reason += "; in another run it " + other.reason
		}
	}
	return state, nil
}

// standingBy returns the state that one run alone would give its suite.
func (a *Assessor) standingBy(ctx context.Context, q querier, target Target, run *evidence, baseline string) (Standing, error) {
	found, err := run.examine(ctx, a.ledger.history, cmp.Or(baseline, run.job.HeldTo))
	if err != nil {
		return Standing{}, err
	}
	suite, err := lastSuiteNamed(ctx, q, run.job.Request.Suite)
	if err != nil {
		return Standing{}, err
	}
	s := Standing{Suite: run.Suite, Answer: Unknown, Details: found.details, Run: run.Entry, Since: found.since}
	if run.failed() || found.trouble == regressed {
		s.Answer = NotReady
	}
	switch counts := view.Counts(run.Summary, "test"); {
	case found.trouble == outage:
		s.Reason = "could not reach the target"
	case found.trouble == uncompiled:
		s.Reason = "does not compile"
	case run.Status == result.Failed:
		s.Reason = "failed: " + counts
	case run.failed():
		s.Reason = "failed before it was interrupted: " + counts
	case found.trouble == regressed && baseline != "":
		s.Reason = "is worse than its baseline"
	case found.trouble == regressed:
		s.Reason = "is worse than its last good run"
	case run.Status == result.Interrupted:
		s.Reason = "was interrupted"
	case run.Status != result.Passed:
		s.Reason = "gave no verdict"
	case run.passedByGate():
		s.Reason = "passed only by its gate: " + counts
	case !slices.ContainsFunc(run.Servers, func(server result.Server) bool { return run.job.ID == "" || server.Name == target.Name }):
		s.Reason = "passed without reaching the target"
	case run.job.WantedModel:
		s.Reason = "skipped tests for want of a model"
	case run.StartedAt.Before(target.MovedAt):
		s.Reason = "has not run since the target's address was set"
	case run.job.Request.Version != suite.Version:
		s.Reason = fmt.Sprintf("passed at version %d, and is now at version %d", run.job.Request.Version, suite.Version)
	case baseline != "" && found.since == nil:
		s.Reason = "has a baseline that is no longer in the history"
	default:
		s.Answer, s.Reason = Ready, "passed: "+counts
	}
	if conditions := run.job.Request.Conditions(); conditions != "" && s.Answer != Ready {
		s.Reason += ", with " + view.Brief(conditions, 100)
	}
	if run.Filtered() {
		s.Reason += ", in a filtered run"
	}
	if found.trouble != noTrouble {
		s.troubles = []troubledRun{{run.Entry, found, s.Reason}}
	}
	return s, nil
}
