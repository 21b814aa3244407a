package view

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// LoadSummary says in a few plain sentences what load was applied, which rules broke, and which tool slowed first.
func LoadSummary(load *result.Load) []Span {
	sentences := []Span{{outcomeSentence(load), Strong}}
	if load.Capacity != nil {
		sentences[0].Text = searchSentence(load.Capacity)
	} else {
		sentences = append(sentences, rulesSentence(load))
	}
	if sentence := BendSentence(load); sentence != "" {
		sentences = append(sentences, Span{sentence, Warn})
	} else if len(load.Curves) > 0 {
		sentences = append(sentences, plain("No tool could be shown to slow with the load."))
	}
	return sentences
}

// LoadUnit names what the level of a load counts.
func LoadUnit(load *result.Load) string {
	if load.Shape.Rate > 0 {
		return "iterations a second"
	}
	return "users"
}

// level words a level of a load, such as "20 users".
func level(load *result.Load, value float64) string {
	switch {
	case value != 1:
		return Number(value) + " " + LoadUnit(load)
	case load.Shape.Rate > 0:
		return "1 iteration a second"
	default:
		return "1 user"
	}
}

func outcomeSentence(load *result.Load) string {
	applied := level(load, float64(load.Shape.VUs))
	if load.Shape.Rate > 0 {
		applied = level(load, load.Shape.Rate)
	}
	if load.Shape.RampMs > 0 {
		applied = "a peak of " + applied
	}
	opening := "The server held " + applied + " in a run of "
	switch {
	case load.Stopped != "":
		opening = "The load of " + applied + " was stopped after "
	case !load.Passed:
		opening = "The server did not pass with " + applied + " in a run of "
	case fellShort(load):
		opening = "The server passed, but got less than the load asked for, " + applied + ", in a run of "
	}
	figures := []string{"it took " + Number(load.RPS) + " calls a second"}
	if load.P95Ms != nil {
		figures = append(figures, "95% of answers came within "+Latency(load.P95Ms))
	}
	if load.Errors == 0 {
		figures = append(figures, "no iteration failed")
	} else {
		figures = append(figures, Percent(load.ErrorRate)+" of iterations failed")
	}
	if load.Dropped > 0 {
		figures = append(figures, Plural(load.Dropped, "iteration")+" could not start")
	}
	sentence := opening + Duration(load.DurationMs) + ": " + inWords(figures) + "."
	if load.ToleratedErrors > 0 {
		sentence += " The script tolerated the failure of " + Plural(load.ToleratedErrors, "call") + "."
	}
	return sentence
}

// fellShort reports whether a load dropped starts, or ran out of iterations before it reached its users or rate.
func fellShort(load *result.Load) bool {
	shape := load.Shape
	return load.Dropped > 0 || shape.Iterations > 0 && (load.DurationMs < shape.RampMs || shape.Rate == 0 && shape.Iterations < int64(shape.VUs))
}

func searchSentence(capacity *result.Capacity) string {
	sentence := "The server held " + Number(capacity.Rate) + " iterations a second"
	if capacity.Rate == 0 {
		sentence = "The server held none of the rates that were tried"
	}
	switch {
	case capacity.LimitedBy != "":
		return sentence + ". It may take more, since the search was " + Limit(capacity.LimitedBy) + "."
	case capacity.BreakingRate == nil:
		return sentence + ", and no higher rate was tried."
	}
	return sentence + ". At " + Number(*capacity.BreakingRate) + " it failed on " + Brief(inWords(capacity.Broken), 2000) + "."
}

func rulesSentence(load *result.Load) Span {
	var broken []string
	for _, threshold := range load.Thresholds {
		if threshold.Passed {
			continue
		}
		rule := Brief(threshold.Rule, 120)
		if threshold.Scope != "all" {
			rule += " for " + Brief(threshold.Scope, 120)
		}
		broken = append(broken, rule+" (got "+Brief(threshold.Got(), 120)+")")
	}
	switch rules := len(load.Thresholds); {
	case rules == 0:
		return plain("It had no rules, so its speed was not judged.")
	case len(broken) == 0:
		return plain("It kept " + Count(rules) + " of " + Plural(rules, "rule") + ".")
	default:
		return Span{"It broke " + Count(len(broken)) + " of " + Plural(rules, "rule") + ": " + Brief(inWords(broken), 4000) + ".", Bad}
	}
}

// BendSentence says which tool slowed first and at what load, or returns "" where none did.
func BendSentence(load *result.Load) string {
	// Bends this close cannot be put in order, since a curve has only about 25 points.
	const together, mostNamed = 1.15, 5
	bent := slices.DeleteFunc(slices.Clone(load.Curves), func(curve result.Curve) bool { return curve.Bend == nil || len(curve.Points) == 0 })
	if len(bent) == 0 {
		return ""
	}
	first := bent[0]
	var firsts, later []string
	for _, curve := range bent[:min(len(bent), mostNamed)] {
		if name := `"` + Brief(curve.Tool, 120) + `"`; curve.Bend.Load <= together*first.Bend.Load {
			firsts = append(firsts, name)
		} else {
			later = append(later, name+" above "+Number(curve.Bend.Load))
		}
	}
	above := "above " + level(load, first.Bend.Load)
	rise := fmt.Sprintf("rose from %s to %s at %s.", Duration(first.Bend.FromMs), Duration(first.Bend.ToMs), level(load, first.Points[len(first.Points)-1].Load))
	var sentence string
	switch {
	case len(firsts) > 1:
		sentence = "The tools " + inWords(firsts) + " slowed together, " + above + ", so look for something that they share. The median time of " + firsts[0] + " " + rise
	case len(load.Curves) > 1:
		sentence = "The tool " + firsts[0] + " slowed first, " + above + ": its median time " + rise
	default:
		sentence = "The tool " + firsts[0] + " slowed " + above + ": its median time " + rise
	}
	if len(later) > 0 {
		sentence += " Then came " + inWords(later) + "."
	}
	if more := len(bent) - mostNamed; more > 0 {
		sentence += " " + Plural(more, "more tool") + " slowed too."
	}
	if steady := len(load.Curves) - len(bent); steady > 0 {
		sentence += " " + Plural(steady, "other tool") + " did not slow."
	}
	return sentence
}

// inWords joins items as in "a, b and c".
func inWords(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
