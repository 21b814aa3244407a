package compare

import (
	"fmt"
	"math"
	"slices"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/result/stats"
)

// alpha is the chance of a false alarm that the test of each test and that of the suite share.
const alpha = 0.05

// trialVerdicts is what statistics say of the tests that had live trials in both runs.
type trialVerdicts struct {
	// changes has each of them, by its test in the later run.
	changes map[*result.Test]result.TestChange
	// suiteFell is a sentence, where they pass less often as a whole.
	suiteFell string
}

func judgeTrials(pairs []pair) trialVerdicts {
	verdicts := trialVerdicts{changes: map[*result.Test]result.TestChange{}}
	var (
		gating               []*result.Test
		pValues, differences []float64
		allBefore, allAfter  stats.Sample
	)
	for _, p := range pairs {
		if !p.ranInBoth() || !isSample(p.before) || !isSample(p.after) || p.fellUnmeasured() {
			continue
		}
		before, after := sampleOf(p.before), sampleOf(p.after)
		verdicts.changes[p.after] = p.sampledChange(before, after)
		if p.after.Quarantine == "" {
			gating = append(gating, p.after)
			pValues, differences = append(pValues, stats.FisherFall(before, after)), append(differences, after.Rate()-before.Rate())
			allBefore.Passed, allBefore.Trials = allBefore.Passed+before.Passed, allBefore.Trials+before.Trials
			allAfter.Passed, allAfter.Trials = allAfter.Passed+after.Passed, allAfter.Trials+after.Trials
		}
	}

	share := alpha
	// With too few tests the suite's test could not reach its half, even if all fell.
	if math.Pow(0.5, float64(len(gating))) <= alpha/2 {
		share = alpha / 2
		if p := stats.SignFlipFall(differences); p <= share {
			verdicts.suiteFell = fmt.Sprintf("the pass rate of %s with trials fell from %s to %s, more than chance explains (p = %.2g)",
				view.Plural(len(gating), "test"), view.Percent(allBefore.Rate()), view.Percent(allAfter.Rate()), p)
		}
	}
	for i, significant := range stats.Holm(pValues, share) {
		if change := verdicts.changes[gating[i]]; significant {
			change.Regression, change.Detail = true, fmt.Sprintf("%s (p = %.2g)", change.Detail, pValues[i])
			verdicts.changes[gating[i]] = change
		}
	}
	return verdicts
}

// sampledChange is a regression only where all trials passed and now none does, which few trials could not show otherwise.
func (p pair) sampledChange(before, after stats.Sample) result.TestChange {
	change := result.TestChange{Detail: counts(before, after)}
	switch {
	case before.Passed == before.Trials && after.Passed == 0:
		change.Change, change.Regression = result.NewlyFailing, true
	case after.Rate() < before.Rate():
		change.Change = result.RateFell
	case after.Rate() > before.Rate():
		change.Change = result.RateRose
	case p.after.Broken():
		change.Change = result.StillFailing
	}
	return change
}

func counts(before, after stats.Sample) string {
	return fmt.Sprintf("%d of %d trials passed, and now %d of %d", before.Passed, before.Trials, after.Passed, after.Trials)
}

// sampleOf leaves out the trials that gave no verdict, such as those that a model's provider refused.
func sampleOf(test *result.Test) stats.Sample {
	var counted result.Summary
	for _, outcome := range test.Outcomes() {
		counted.Count(outcome.Status)
	}
	return stats.Sample{Passed: counted.Passed, Trials: counted.Passed + counted.Failed}
}

// isSample says whether chance could explain a change in the test's passes.
func isSample(test *result.Test) bool {
	return test.Trials != nil && test.Status != result.Errored && sampleOf(test).Trials > 1 && !isRecorded(test)
}

// isRecorded says whether a recording or a script stood in for a model.
func isRecorded(test *result.Test) bool {
	return slices.ContainsFunc(test.Outcomes(), func(outcome result.Outcome) bool {
		return outcome.Replayed || slices.ContainsFunc(outcome.Conversations, func(conversation *result.Conversation) bool {
			return conversation.Source == result.SourceReplayed || conversation.Source == result.SourceScripted
		})
	})
}

// recordedRateFell says that fewer trials pass, where no model's chance can be the cause.
func (p pair) recordedRateFell() bool {
	if p.before.Trials == nil || p.after.Trials == nil || !isRecorded(p.after) {
		return false
	}
	before, after := sampleOf(p.before), sampleOf(p.after)
	return (isRecorded(p.before) || before.Trials == after.Trials) && after.Passed*before.Trials < before.Passed*after.Trials
}

// fellUnmeasured says that a test fails at a lower rate than before, and that half its trials or more gave
// no verdict. Statistics on the few that are left would excuse any fall.
func (p pair) fellUnmeasured() bool {
	if p.after.Trials == nil || p.after.Status != result.Failed {
		return false
	}
	after := sampleOf(p.after)
	return 2*after.Trials <= p.after.Trials.Expected && after.Rate() < sampleOf(p.before).Rate()
}

// mayBeChance reports whether the baseline may just have had too few trials to show a failure
// that some of the later run's trials have.
func (p pair) mayBeChance(unknown int) bool {
	if !isSample(p.before) || !isSample(p.after) {
		return false
	}
	before, after := sampleOf(p.before), sampleOf(p.after)
	// Where no trial passed, only a live model explains a failure at another check.
	if before.Passed == 0 && (!p.hasLiveModel() || p.hasNewKind()) || unknown == after.Trials {
		return false
	}
	return stats.FisherFall(stats.Sample{Passed: before.Trials, Trials: before.Trials}, stats.Sample{Passed: after.Trials - unknown, Trials: after.Trials}) > alpha
}

func (p pair) hasLiveModel() bool {
	return slices.ContainsFunc(failedOutcomes(p.after.Outcomes()), hasLiveModel)
}

// hasNewKind reports whether a trial fails with a kind that none did in the baseline.
func (p pair) hasNewKind() bool {
	known := map[result.Kind]bool{}
	for _, outcome := range failedOutcomes(p.before.Outcomes()) {
		known[outcome.Error.Kind] = true
	}
	return slices.ContainsFunc(failedOutcomes(p.after.Outcomes()), func(outcome *result.Outcome) bool { return !known[outcome.Error.Kind] })
}
