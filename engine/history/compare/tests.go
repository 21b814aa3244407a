package compare

import (
	"fmt"
	"slices"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// longestDetail bounds what a comparison repeats of a failure.
const longestDetail = 300

func (c *comparer) compareTests(pairs []pair, tolerance Tolerance) {
	var before, after []*result.Test
	for _, p := range pairs {
		if p.ranInBoth() {
			before, after = append(before, p.before), append(after, p.after)
		}
	}
	c.Compared, c.OldRate, c.NewRate = len(after), result.TallyOf(before), result.TallyOf(after)
	if c.Compared == 0 {
		c.regress("no test ran in both runs, so they cannot be compared")
	}

	trials := judgeTrials(pairs)
	var sentences []string
	byChance := 0
	for _, p := range pairs {
		change, sampled := trials.changes[p.after]
		if !sampled {
			change = p.change()
		}
		if change = c.withNewFault(p, change); change.Change == "" {
			continue
		}
		test := p.latest()
		change.ID = test.ID
		if p.before != nil {
			change.Old = p.before.Status
		}
		if p.after != nil {
			change.New = p.after.Status
		}
		switch {
		case test.Quarantine != "", change.Change == result.Missing && tolerance.Removed:
			change.Regression = false
		case change.Regression:
			sentences = append(sentences, sentence(change))
		case sampled && change.Change == result.RateFell:
			byChance++
		}
		c.Tests = append(c.Tests, change)
	}
	c.regress(sentences...)
	c.explainGone(pairs, tolerance)
	if trials.suiteFell != "" {
		c.regress(trials.suiteFell)
	} else if byChance > 0 {
		c.note("%s passed fewer trials, by no more than chance explains; more trials would show a smaller fall", view.Plural(byChance, "test"))
	}
}

// withNewFault makes a change a regression if its test now has a failure that the baseline does not know.
func (c *comparer) withNewFault(p pair, change result.TestChange) result.TestChange {
	if change.Regression || !p.ranInBoth() {
		return change
	}
	fault := c.matcher.NewFault(p.before, p.after)
	if fault == "" {
		return change
	}
	if seed := c.matcher.baseline.Seed; p.after.Error != nil && p.after.Error.Identity.Random && seed != c.matcher.run.Seed {
		fault = fmt.Sprintf("with other random values (the baseline had --seed %d): %s", seed, fault)
	}
	return result.TestChange{Change: result.NewlyFailing, Regression: true, Detail: result.Shorten(fault, longestDetail)}
}

// explainGone names the usual reasons why a test of the baseline is not in the run.
func (c *comparer) explainGone(pairs []pair, tolerance Tolerance) {
	gone := func(p pair) bool { return p.after == nil && p.before.Status != result.Skipped }
	switch {
	case !slices.ContainsFunc(pairs, gone):
	case c.Compared == 0:
		c.note("a test's id includes its path relative to the working folder, so run in the same folder as the baseline did")
	case !tolerance.Removed:
		c.note("--allow-removed accepts tests that were removed or renamed on purpose; a case with no key = is renamed by any edit of its row")
	}
}

func (p pair) latest() *result.Test {
	if p.after != nil {
		return p.after
	}
	return p.before
}

// change compares verdicts, where there are no samples to compare. It is zero where there is nothing to say.
func (p pair) change() result.TestChange {
	before, after := p.before, p.after
	if after == nil {
		return result.TestChange{Change: result.Missing, Regression: before.Status != result.Skipped}
	}
	change := result.TestChange{Detail: result.Shorten(after.SkipReason, longestDetail)}
	if after.Error != nil {
		change.Detail = result.Shorten(after.Error.Message, longestDetail)
	}
	switch {
	case before == nil:
		change.Change, change.Regression = result.Added, after.Broken()
	case after.Status == result.Skipped:
		if before.Status != result.Skipped {
			change.Change, change.Regression = result.NewlySkipped, true
		}
	case after.Broken() && before.Status != result.Failed && before.Status != after.Status:
		// An error in the baseline was no verdict, so it does not excuse a failure.
		change.Change, change.Regression = result.NewlyFailing, true
	case after.Status != result.Errored && p.recordedRateFell(), p.fellUnmeasured():
		change = result.TestChange{Change: result.RateFell, Regression: true, Detail: counts(sampleOf(before), sampleOf(after))}
	case after.Broken():
		change.Change = result.StillFailing
	case before.Broken():
		change.Change = result.Fixed
	}
	return change
}

func sentence(change result.TestChange) string {
	var what string
	switch {
	case change.Change == result.Missing:
		return change.ID + " is gone"
	case change.Change == result.NewlySkipped:
		what = "is now skipped"
	case change.Change == result.RateFell:
		what = "passes less often"
	case change.Change == result.Added:
		what = "is not in the baseline, and does not pass"
	case change.New == result.Errored:
		what = "now ends in an error"
	case change.Old == result.Failed:
		what = "now fails in another way"
	default:
		what = "now fails"
	}
	if change.Detail == "" {
		return change.ID + " " + what
	}
	return fmt.Sprintf("%s %s: %s", change.ID, what, change.Detail)
}
