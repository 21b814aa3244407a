package view

import (
	"strings"
	"testing"

	"mcpe2e/engine/result"
)

func TestTheSummaryNamesEveryBrokenRuleAndWhatSlowed(t *testing.T) {
	curve := func(tool string, bend float64) result.Curve {
		curve := result.Curve{Tool: tool, Points: []result.CurvePoint{{Load: 50}}}
		if bend > 0 {
			curve.Bend = &result.Bend{Load: bend, FromMs: 10, ToMs: 900}
		}
		return curve
	}
	for want, load := range map[string]result.Load{
		"The server held 50 users in a run of 1m: it took 0 calls a second and no iteration failed. It had no rules, so its speed was not judged.": {Passed: true},
		"It broke 2 of 3 rules: p50 < 1s (got 2s in the hold) and error_rate < 1% for tool:a (got 4% of calls).": {Thresholds: []result.Threshold{
			{Scope: "all", Rule: "p50 < 1s", Actual: "2s", Basis: "in the hold"}, {Passed: true}, {Scope: "tool:a", Rule: "error_rate < 1%", Actual: "4%", Basis: "of calls"},
		}},
		"The load of 50 users was stopped":                                                       {Stopped: "interrupted"},
		"No tool's median time rose much with the load.":                                         {Curves: []result.Curve{curve("a", 0)}},
		`The tool "a" slowed above 1 user: its median time rose from 10ms to 900ms at 50 users.`: {Curves: []result.Curve{curve("a", 1)}},
		`The tools "a" and "b" slowed together, above 20 users`:                                  {Curves: []result.Curve{curve("a", 20), curve("b", 22)}},
		`at 50 users. Then came "b" above 30. 1 other tool did not slow.`:                        {Curves: []result.Curve{curve("a", 20), curve("b", 30), curve("c", 0)}},
	} {
		load.Shape.VUs, load.DurationMs = 50, 60_000
		var sentences []string
		for _, sentence := range LoadSummary(&load) {
			sentences = append(sentences, sentence.Text)
		}
		if got := strings.Join(sentences, " "); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
