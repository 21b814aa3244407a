package result

import (
	"slices"

	"mcpe2e/engine/result/stats"
)

// VariantVerdict says what a variant did to the pass rate.
type VariantVerdict string

// The verdicts on a variant. VariantUnmeasured means that no test had live verdicts both with and without it.
const (
	VariantBetter     VariantVerdict = "better"
	VariantWorse      VariantVerdict = "worse"
	VariantUnclear    VariantVerdict = "no clear difference"
	VariantUnmeasured VariantVerdict = "not measured"
)

// variantAlpha bounds the chance that a run calls any of its variants better or worse when none differs.
const variantAlpha = 0.05

// VariantScore compares tests on one variant and model with the same tests on the unchanged server.
type VariantScore struct {
	Variant string `json:"variant"`
	// Model is set where the tests ran on several.
	Model string `json:"model,omitempty"`
	// Tests counts the tests that were compared. LeftOut counts those that had no live model, or too few verdicts, on either side.
	Tests   int `json:"tests"`
	LeftOut int `json:"left_out,omitempty"`
	// Before and After count only the trials that gave a verdict.
	Before Tally `json:"before"`
	After  Tally `json:"after"`
	// P is two-sided. Verdict also allows for the number of variants in the run.
	P       float64        `json:"p"`
	Verdict VariantVerdict `json:"verdict"`
}

// OriginalID returns the id of the same test on the unchanged server.
func (t *Test) OriginalID() string {
	original := *t
	original.Variant = ""
	return t.File + "::" + original.Label()
}

// SettleVariant restores the test's own quarantine, or lack of one, where it ended in a config error.
// A variant that is wrongly set up then counts against the run, and does not go unnoticed.
func (t *Test) SettleVariant(ownQuarantine string) {
	if t.Error != nil && t.Error.Kind == KindConfig {
		t.Quarantine = ownQuarantine
	}
}

// liveSample counts a test's verdicts. It returns false where no live model stands behind them,
// or where half of the trials or more gave none, since the few that are left may not be typical.
func (t *Test) liveSample() (sample stats.Sample, usable bool) {
	if t == nil {
		return sample, false
	}
	var counted Summary
	for _, outcome := range t.Outcomes() {
		counted.Count(outcome.Status)
		usable = usable || slices.ContainsFunc(outcome.Conversations, func(c *Conversation) bool {
			return !c.SimulatedUser && (c.Source == SourceLive || c.Source == SourceHarness)
		})
	}
	sample = stats.Sample{Passed: counted.Passed, Trials: counted.Passed + counted.Failed}
	return sample, usable && 2*sample.Trials > t.Tally().Expected
}

func variantScores(tests []*Test) (scores []VariantScore) {
	originals := map[string]*Test{}
	for _, test := range tests {
		if test.Variant == "" {
			originals[test.ID] = test
		}
	}
	pairs := map[int][]stats.Pair{}
	for _, test := range tests {
		if test.Variant == "" || test.Status == Skipped {
			continue
		}
		i := slices.IndexFunc(scores, func(s VariantScore) bool { return s.Variant == test.Variant && s.Model == test.Model })
		if i < 0 {
			i, scores = len(scores), append(scores, VariantScore{Variant: test.Variant, Model: test.Model})
		}
		before, hasBefore := originals[test.OriginalID()].liveSample()
		after, hasAfter := test.liveSample()
		if !hasBefore || !hasAfter {
			scores[i].LeftOut++
			continue
		}
		pairs[i] = append(pairs[i], stats.Pair{Before: before, After: after})
		scores[i].Tests++
		scores[i].Before.add(Tally{Expected: before.Trials, Passed: before.Passed})
		scores[i].After.add(Tally{Expected: after.Trials, Passed: after.Passed})
	}
	pValues, rose := make([]float64, len(scores)), make([]bool, len(scores))
	for i := range scores {
		pValues[i], rose[i] = stats.PairedChange(pairs[i], variantAlpha)
	}
	for i, significant := range stats.Holm(pValues, variantAlpha) {
		scores[i].P = pValues[i]
		scores[i].Verdict = scores[i].verdict(significant, rose[i])
	}
	return scores
}

// verdict claims a change only where the tests' rates and the totals that reports show moved the same way.
func (s *VariantScore) verdict(significant, rose bool) VariantVerdict {
	switch {
	case s.Tests == 0:
		return VariantUnmeasured
	case significant && rose && s.After.PassRate > s.Before.PassRate:
		return VariantBetter
	case significant && !rose && s.After.PassRate < s.Before.PassRate:
		return VariantWorse
	default:
		return VariantUnclear
	}
}
