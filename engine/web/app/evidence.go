package app

import (
	"context"
	"maps"
	"slices"
	"strings"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
)

// placement is a suite on a target.
type placement struct{ suite, target string }

// evidence is a run that has ended, and that may bear on the state of its suite on its target.
type evidence struct {
	store.Entry
	// job is zero for a run of the command line.
	job Job
	// findings is nil until it is needed, since it takes the whole report.
	findings *findings
}

// complete reports whether the run reached a verdict on all its tests.
func (e *evidence) complete() bool { return e.Status == result.Passed || e.Status == result.Failed }

// failed reports whether the run failed, or would have failed had it not been cut short.
func (e *evidence) failed() bool {
	return e.Status == result.Failed ||
		e.Status == result.Interrupted && e.Summary.Failed > e.Summary.Quarantined && e.job.Request.MinPassRate == nil
}

func (e *evidence) passedByGate() bool {
	return e.Status == result.Passed && e.Summary.Failed+e.Summary.Errors > e.Summary.Quarantined
}

func (e *evidence) stopped() bool { return e.Status == result.Interrupted && e.job.StoppedBy != "" }

// replaces reports whether a run makes an earlier one irrelevant. A failure or a regression is
// replaced only by a run that put the same tests to the same trial.
func (e *evidence) replaces(earlier *evidence) bool {
	switch {
	case e.Filtered() && e.Series != earlier.Series:
		return false
	case earlier.failed() || earlier.job.Regressed:
		return e.asDemanding(earlier) && (e.complete() || e.failed() && !earlier.complete())
	case e.complete():
		return true
	}
	return !earlier.complete() && (!e.stopped() || earlier.stopped())
}

// asDemanding reports whether a run had the variables and models of an earlier one, and no easier rules or older scripts.
func (e *evidence) asDemanding(earlier *evidence) bool {
	now, then := e.job.Request, earlier.job.Request
	// A lower pass rate lets failures through, and a run that has one is not compared with the last good run.
	if now.leastPassRate() < then.leastPassRate() && (e.passedByGate() || earlier.job.Regressed && earlier.job.HeldTo != "") {
		return false
	}
	models := func(r RunRequest) []string { return slices.Sorted(slices.Values(r.spec().Models)) }
	return e.Environment == earlier.Environment && maps.Equal(now.Vars, then.Vars) &&
		slices.Equal(models(now), models(then)) && now.JudgeModel == then.JudgeModel &&
		(now.Strict || !then.Strict) && (e.job.ID == "" || now.Version >= then.Version)
}

// leastPassRate returns the share of its tests that a run must pass.
func (r RunRequest) leastPassRate() float64 {
	if r.MinPassRate == nil {
		return 1
	}
	return *r.MinPassRate
}

// Conditions describes the variables, models and strictness that a run was given, or returns "".
func (r RunRequest) Conditions() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(r.Vars)) {
		parts = append(parts, name+"="+r.Vars[name])
	}
	parts = append(parts, r.spec().Models...)
	if r.JudgeModel != "" {
		parts = append(parts, "the judge "+r.JudgeModel)
	}
	if r.Strict {
		parts = append(parts, "strict warnings")
	}
	return strings.Join(parts, ", ")
}

// ledger follows the history, and keeps for each suite on each target the runs that no later run has replaced.
// It is built again at each start, so it cannot drift from the history.
type ledger struct {
	history *store.Store
	// seen is the Seq of the last run that was read, and unfinished are the ids of those that had not ended then.
	seen       int64
	unfinished []string
	// runs are oldest first.
	runs map[placement][]*evidence
}

// update reads the runs that have ended since it was last called, here or on the command line.
func (l *ledger) update(ctx context.Context, q querier) error {
	entries, err := l.history.Since(ctx, l.seen, l.unfinished)
	if err != nil {
		return err
	}
	var ended []*evidence
	var unfinished []string
	for _, entry := range entries {
		job, err := jobOrZero(ctx, q, entry.ID)
		if err != nil {
			return err
		}
		run := &evidence{Entry: entry, job: job}
		if entry.Status == store.Running || job.unfinished() {
			unfinished = append(unfinished, entry.ID)
		} else if idle, err := l.selectedNothing(ctx, run); err != nil {
			return err
		} else if !idle {
			ended = append(ended, run)
		}
	}
	for _, entry := range entries {
		l.seen = max(l.seen, entry.Seq)
	}
	l.unfinished = unfinished
	for _, run := range ended {
		l.add(run)
	}
	return nil
}

// selectedNothing reports whether a run's filters left no test to run. That says nothing of the target,
// unless they are a schedule's, which then no longer watches it.
func (l *ledger) selectedNothing(ctx context.Context, e *evidence) (bool, error) {
	if !e.Filtered() || e.Status != result.Errored || e.Summary.Total > e.Summary.Skipped || e.job.Schedule != "" {
		return false, nil
	}
	run, err := loadIfSaved(ctx, l.history, e.ID)
	return run != nil && len(run.Errors) == 0 && len(run.Files) > 0, err
}

// add takes runs in any order, since one of the command line can end after another that started later.
func (l *ledger) add(run *evidence) {
	place := placement{run.Suite, run.Target}
	runs := l.runs[place]
	at := len(runs)
	for at > 0 && runs[at-1].StartedAt.After(run.StartedAt) {
		at--
	}
	earlier, later := slices.DeleteFunc(slices.Clone(runs[:at]), run.replaces), runs[at:]
	if !slices.ContainsFunc(later, func(other *evidence) bool { return other.replaces(run) }) {
		earlier = append(earlier, run)
	}
	l.runs[place] = append(earlier, later...)
}
