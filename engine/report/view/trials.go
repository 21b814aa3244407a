package view

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// Telling gives the execution that best explains a test: of its trials, the first that ended
// as the test did. Trial is its number, and 0 for a test without trials.
func Telling(test *result.Test) (outcome *result.Outcome, trial int) {
	if test.Trials == nil || len(test.Trials.Outcomes) == 0 {
		return &test.Outcome, 0
	}
	status := result.Passed
	if test.Error != nil {
		status = test.Error.Kind.Status()
	}
	i := max(slices.IndexFunc(test.Trials.Outcomes, func(each result.Outcome) bool { return each.Status == status }), 0)
	return &test.Trials.Outcomes[i], i + 1
}

// Output is what a test printed: with trials, in the one that Telling gives.
func Output(test *result.Test) []string {
	outcome, _ := Telling(test)
	return outcome.Output
}

// Interval gives the 95% interval of a pass rate, as "23% to 88%".
func Interval(tally result.Tally) string {
	if tally.Expected == 0 {
		return None
	}
	return Percent(tally.Low) + " to " + Percent(tally.High)
}

// TrialFigures gives the headline numbers of a test's trials.
func TrialFigures(trials *result.Trials) []Figure {
	figures := []Figure{
		{plain(Rate(trials.Tally)), "passed"},
		{plain(Percent(trials.Required)), "required"},
		{plain(Interval(trials.Tally)), "95% interval"},
	}
	if trials.Errors > 0 {
		figures = append(figures, Figure{Span{Count(trials.Errors), Warn}, "in error"})
	}
	for i, chance := range trials.PassK {
		if k := i + 1; k == 2 || k > 2 && (k == 5 || k == len(trials.PassK)) {
			figures = append(figures, Figure{plain(Percent(chance)), fmt.Sprintf("pass^%d", k)})
		}
	}
	return figures
}

// TrialLines give a test's trials as a mark each, and their figures.
func TrialLines(test *result.Test) []Line {
	const marks = 20
	if test.Trials == nil {
		return nil
	}
	line := Line{{"trials: ", Muted}}
	if len(test.Trials.Outcomes) <= marks {
		for _, outcome := range test.Trials.Outcomes {
			line = append(line, Mark(outcome.Status))
		}
		line = append(line, plain("  "))
	}
	var figures []string
	for _, figure := range TrialFigures(test.Trials) {
		figures = append(figures, figure.Label+" "+figure.Text)
	}
	return []Line{append(line, plain(strings.Join(figures, ", ")))}
}
