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
		"No tool could be shown to slow with the load.":                                          {Curves: []result.Curve{curve("a", 0)}},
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

func TestALoadThatFellShortIsNotSaidToBeHeld(t *testing.T) {
	for name, c := range map[string]struct {
		load result.Load
		held bool
	}{
		"every user ran":         {result.Load{Shape: result.LoadShape{VUs: 3, Iterations: 3}}, true},
		"spare users of a rate":  {result.Load{Shape: result.LoadShape{VUs: 200, Rate: 5, Iterations: 3}}, true},
		"too few iterations":     {result.Load{Shape: result.LoadShape{VUs: 200, Iterations: 3}}, false},
		"ended during the ramp":  {result.Load{Shape: result.LoadShape{VUs: 2, Iterations: 3, RampMs: 9000}, DurationMs: 10}, false},
		"drops that are allowed": {result.Load{Shape: result.LoadShape{VUs: 2, Rate: 60}, Dropped: 57}, false},
	} {
		c.load.Passed = true
		if got := outcomeSentence(&c.load); strings.HasPrefix(got, "The server held") != c.held {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
