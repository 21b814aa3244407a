package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/result/stats"
)

// mostK bounds the pass^k that a report lists.
const mostK = 10

// Tally counts passes out of the number expected, so that errors lower the rate.
type Tally struct {
	Expected int     `json:"expected"`
	Passed   int     `json:"passed"`
	Errors   int     `json:"errors"`
	PassRate float64 `json:"pass_rate"`
	// Low and High are the 95% Wilson interval of PassRate.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func (t *Tally) add(other Tally) {
	t.Expected, t.Passed, t.Errors = t.Expected+other.Expected, t.Passed+other.Passed, t.Errors+other.Errors
	if t.Expected > 0 {
		t.PassRate = float64(t.Passed) / float64(t.Expected)
		t.Low, t.High = stats.Wilson(t.Passed, t.Expected)
	}
}

func tallyOf(outcomes []Outcome, expected int) (tally Tally) {
	var counts Summary
	for _, outcome := range outcomes {
		counts.Count(outcome.Status)
	}
	tally.add(Tally{Expected: expected, Passed: counts.Passed, Errors: counts.Errors})
	return tally
}

// reaches compares counts, allowing for a share such as 0.7 having no exact binary form.
func reaches(passed, expected int, share float64) bool {
	return float64(passed) >= share*float64(expected)-1e-9
}

// SurvivesFailure reports whether a test could still reach its pass rate if the trial that follows these outcomes failed.
func SurvivesFailure(outcomes []Outcome, expected int, required float64) bool {
	return reaches(tallyOf(outcomes, expected).Passed+expected-len(outcomes)-1, expected, required)
}

// Trials are the repeated executions of one test.
type Trials struct {
	Tally
	// Required is the pass rate that the test must reach.
	Required float64 `json:"required"`
	// PassK holds, for k from 1, the estimated chance that k trials all pass.
	PassK    []float64 `json:"pass_k"`
	Outcomes []Outcome `json:"outcomes"`
}

// Tally counts a test's trials, or else the test as one. A skipped test counts as none.
func (t *Test) Tally() Tally {
	switch {
	case t.Trials != nil:
		return t.Trials.Tally
	case t.Status == Skipped:
		return Tally{}
	default:
		return tallyOf([]Outcome{t.Outcome}, 1)
	}
}

// SetTrials gives a test the verdict of its trials. Too few passes fail it, unless the trials
// that gave no verdict could have made up the number: then it is an error.
func (t *Test) SetTrials(outcomes []Outcome, expected int, required float64) {
	if len(outcomes) == 1 && outcomes[0].Status == Skipped {
		t.Outcome = outcomes[0]
		return
	}
	t.Trials = &Trials{Tally: tallyOf(outcomes, expected), Required: required, Outcomes: outcomes}
	for k := 1; k <= min(expected, mostK); k++ {
		t.Trials.PassK = append(t.Trials.PassK, stats.PassK(t.Trials.Passed, expected, k))
	}
	t.Outcome = Outcome{Status: Passed, Warnings: []Warning{}, Trace: []Exchange{}, Loads: []*Load{}}
	failed, causes := 0, map[Status]*Failure{}
	for i, outcome := range outcomes {
		if i == 0 {
			t.StartMs = outcome.StartMs
		}
		t.DurationMs, t.Calls, t.Checks = t.DurationMs+outcome.DurationMs, t.Calls+outcome.Calls, t.Checks+outcome.Checks
		for _, warning := range outcome.Warnings {
			if !slices.Contains(t.Warnings, warning) {
				t.Warnings = append(t.Warnings, warning)
			}
		}
		if causes[outcome.Status] = cmp.Or(causes[outcome.Status], outcome.Error); outcome.Status == Failed {
			failed++
		}
	}
	// With no trial judged at all there is no verdict, even where none need pass.
	if reaches(t.Trials.Passed, expected, required) && t.Trials.Passed+failed > 0 {
		return
	}
	cause := causes[Failed]
	if reaches(expected-failed, expected, required) {
		cause = cmp.Or(causes[Errored], Failf(KindCancelled, "the others were skipped or not run"))
	}
	t.Status, t.Error = cause.Kind.Status(), new(*cause)
	t.Error.Message = fmt.Sprintf("%d of %d trials passed, and %.4g%% must: %s", t.Trials.Passed, expected, required*100, cause.Message)
}

// PassRateGate judges the run by its share of passes over all trials and tests that gate.
// It is shut where tests were kept from running, since the share would leave them out. It gives nil where none ran.
func (r *Run) PassRateGate(least float64) *Gate {
	var all Tally
	for _, test := range r.Tests {
		if test.Quarantine == "" {
			all.add(test.Tally())
		}
	}
	if all.Expected == 0 {
		return nil
	}
	gate, verb := &Gate{Name: "min-pass-rate"}, "is below"
	if why := r.uncounted(); why != "" {
		gate.Message = "there is no pass rate: " + why
		return gate
	}
	if gate.Passed = reaches(all.Passed, all.Expected, least); gate.Passed {
		verb = "reaches"
	}
	gate.Message = fmt.Sprintf("the pass rate of %.4g%% (%d of %d) %s the minimum of %.4g%%", all.PassRate*100, all.Passed, all.Expected, verb, least*100)
	return gate
}

// uncounted says why the run may lack the verdicts of some tests, or gives "".
func (r *Run) uncounted() string {
	for _, test := range r.Tests {
		switch {
		case test.ID == test.File && test.Broken():
			return fmt.Sprintf("the top level of %s did not pass, so its tests may not have run", test.File)
		case test.Status == Skipped && strings.HasPrefix(test.SkipReason, "not run: "):
			return fmt.Sprintf("%s was %s", test.ID, test.SkipReason)
		}
	}
	return ""
}
