package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"mcpe2e/engine/result"
)

// variantTable compares each variant with the unchanged server.
func variantTable(scores []result.VariantScore) Table {
	table := Table{Columns: append([]Column{{Title: "variant"}, {Title: "model"}}, numeric("tests", "left out", "unchanged", "with the variant", "p", "verdict")...)}
	tones := map[result.VariantVerdict]Tone{result.VariantBetter: Good, result.VariantWorse: Bad, result.VariantUnclear: Plain, result.VariantUnmeasured: Warn}
	for _, score := range scores {
		if _, known := tones[score.Verdict]; !known {
			score.Verdict = result.VariantUnmeasured // A report that was read from a file may hold any text.
		}
		p := ""
		if score.Tests > 0 {
			p = fmt.Sprintf("%.2g", score.P)
		}
		table.add(name(score.Variant), name(score.Model), plain(Count(score.Tests)), Span{unlessZero(score.LeftOut), Warn},
			plain(Rate(score.Before)), plain(Rate(score.After)), plain(p), Span{string(score.Verdict), tones[score.Verdict]})
	}
	return table
}

// variantTests lists the tests whose passes differ on a variant, with the largest differences first.
// A variant that is better as a whole may still harm some of them.
func variantTests(tests []*result.Test) Table {
	byID := map[string]*result.Test{}
	for _, test := range tests {
		byID[test.ID] = test
	}
	before := func(test *result.Test) result.Tally { return byID[test.OriginalID()].Tally() }
	change := func(test *result.Test) float64 { return math.Abs(test.Tally().PassRate - before(test).PassRate) }
	changed := slices.DeleteFunc(slices.Clone(tests), func(test *result.Test) bool {
		return test.Variant == "" || byID[test.OriginalID()] == nil || change(test) == 0
	})
	slices.SortStableFunc(changed, func(a, b *result.Test) int { return cmp.Compare(change(b), change(a)) })
	table := Table{Columns: append([]Column{{Title: "test"}, {Title: "variant"}}, numeric("unchanged", "with the variant")...)}
	for _, test := range changed {
		table.add(name(test.OriginalID()), name(test.Variant), plain(Rate(before(test))), plain(Rate(test.Tally())))
	}
	return table
}
