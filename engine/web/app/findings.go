package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// trouble is what is wrong with a suite on a target. Its values are stored.
type trouble string

const (
	noTrouble    trouble = ""
	regressed    trouble = "regressed"
	testsErrored trouble = "tests_errored"
	testsFailed  trouble = "tests_failed"
	// noResults is that of a run that hung, crashed, could not start or had no test to run.
	noResults  trouble = "no_results"
	uncompiled trouble = "uncompiled"
	outage     trouble = "outage"
)

// gravity is greater for a trouble that hides more.
func (t trouble) gravity() int {
	return slices.Index([]trouble{noTrouble, regressed, testsErrored, testsFailed, noResults, uncompiled, outage}, t)
}

// findings is what a run's report says is wrong.
type findings struct {
	trouble trouble
	// problems name each thing that is wrong, in words that stay the same while it does.
	problems []string
	// details are a sentence each, for people.
	details []string
	// baseline is the id of the run that this one was to be compared with, or "". since is that run, if it was.
	baseline string
	since    *result.RunRef
}

// mostDetails bounds the failing tests that a state or a notice spells out.
const mostDetails = 10

// loadIfSaved returns nil for "", and for a run that was pruned.
func loadIfSaved(ctx context.Context, history *store.Store, id string) (*result.Run, error) {
	if id == "" {
		return nil, nil
	}
	run, err := history.Load(ctx, id)
	if errors.Is(err, store.ErrNoRun) {
		return nil, nil
	}
	return run, err
}

// examine returns a run's findings against a baseline, which may be "". It reads the reports once.
func (e *evidence) examine(ctx context.Context, history *store.Store, baselineID string) (*findings, error) {
	if e.findings != nil && e.findings.baseline == baselineID {
		return e.findings, nil
	}
	found := &findings{baseline: baselineID}
	if e.Status != result.Passed || baselineID != "" {
		run, runErr := loadIfSaved(ctx, history, e.ID)
		baseline, err := loadIfSaved(ctx, history, baselineID)
		if err = errors.Join(runErr, err); err != nil {
			return nil, err
		}
		if baseline != nil {
			found.since = new(baseline.Ref())
		}
		if run != nil {
			found.addFailures(e, run)
			found.addRegressions(baseline, run)
		}
	}
	e.findings = found
	return found, nil
}

func (f *findings) addFailures(e *evidence, run *result.Run) {
	switch down := compare.Outage(run); {
	case run.Status == result.Passed, e.stopped() && !e.failed():
		return
	case down != nil:
		f.trouble, f.details = outage, []string{view.Brief(down.Message, 300)}
		return
	case len(run.Errors) > 0:
		f.trouble, f.details = uncompiled, []string{view.Brief(run.Errors[0].Position.String()+": "+run.Errors[0].Message, 300)}
		return
	case e.failed():
		f.trouble = testsFailed
	case run.Status == result.Errored && slices.ContainsFunc(run.Tests, view.Gating):
		f.trouble = testsErrored
	default:
		f.trouble = noResults
	}
	if run.Reason != "" {
		f.details = []string{view.Brief(run.Reason, 300)}
	}
	for _, test := range run.Tests {
		// A test that the end of the run cut short has no fault of its own.
		if !view.Gating(test) || run.Status == result.Interrupted && test.Status != result.Failed {
			continue
		}
		if f.problems = append(f.problems, "test "+test.ID); len(f.problems) <= mostDetails && test.Error != nil {
			f.details = append(f.details, view.Brief(test.ID, 200)+": "+view.Brief(test.Error.Message, 300))
		}
	}
	if more := len(f.problems) - mostDetails; more > 0 {
		f.details = append(f.details, fmt.Sprintf("and %s more like these", view.Count(more)))
	}
}

// addRegressions does nothing without a baseline, or for a run that the baseline does not precede.
func (f *findings) addRegressions(baseline, run *result.Run) {
	if baseline == nil || baseline.ID == run.ID || baseline.StartedAt.After(run.StartedAt) ||
		compare.CheckComplete(run) != nil || f.trouble.gravity() > testsFailed.gravity() {
		return
	}
	comparison := compare.Runs(baseline, run, compare.DefaultTolerance)
	problems := regressionsIn(comparison, run)
	if len(problems) == 0 {
		return
	}
	if f.problems, f.details = append(f.problems, problems...), comparison.Regressions; f.trouble == noTrouble {
		f.trouble = regressed
	}
}

// regressionsIn names the regressions of a run without their figures, which differ each time.
func regressionsIn(comparison *result.Comparison, run *result.Run) (problems []string) {
	if comparison == nil {
		return nil
	}
	for _, test := range comparison.Tests {
		if test.Regression {
			problems = append(problems, "test "+test.ID)
		}
	}
	for _, tool := range comparison.Tools {
		if tool.Breaking {
			problems = append(problems, "tool "+tool.Tool)
		}
	}
	if slices.ContainsFunc(comparison.Latency, func(change result.LatencyChange) bool { return change.Level == result.LevelFail }) {
		problems = append(problems, "latency")
	}
	// A comparison objects to having no test in common, which is no fault where a filter chose only new tests.
	onlyNewTests := comparison.Compared == 0 && view.Selection(run.Selection) != ""
	if len(problems) == 0 && len(comparison.Regressions) > 0 && !onlyNewTests {
		problems = []string{"other"}
	}
	return problems
}
