package compare

import (
	"fmt"
	"slices"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// beyondKnown says how a test that failed in both runs now fails by more than it did, or gives "".
// A failure in the baseline excuses that failure, and not whatever else may go wrong in its test.
func (p pair) beyondKnown() string {
	if p.before.Status != result.Failed || p.after.Status != result.Failed || p.before.Error == nil || p.after.Error == nil {
		return ""
	}
	known, now := p.before.Error, p.after.Error
	switch {
	case known.Kind != now.Kind:
		return fmt.Sprintf("kind %s, where it was %s: %s", now.Kind, known.Kind, now.Message)
	// Lines move when a script is edited, so their text and the counts tell where a test got to.
	case known.Source != now.Source && (p.after.Checks < p.before.Checks || p.after.Calls < p.before.Calls):
		return "at an earlier point: " + now.Message
	}
	for i, load := range p.after.Loads[:min(len(p.before.Loads), len(p.after.Loads))] {
		before := p.before.Loads[i]
		if before.Passed && !load.Passed {
			return "in a load that passed: " + now.Message
		}
		for _, rule := range load.Thresholds {
			held := func(old result.Threshold) bool { return old.Passed && old.Scope == rule.Scope && old.Rule == rule.Rule }
			if !rule.Passed && slices.ContainsFunc(before.Thresholds, held) {
				return fmt.Sprintf("it also breaks %q of %s: got %s", rule.Rule, rule.Scope, rule.Actual)
			}
		}
	}
	return ""
}

// outageKinds are those of a server that is down, or turns the run away.
var outageKinds = []result.Kind{result.KindServerExited, result.KindConnect, result.KindAuth, result.KindHTTP, result.KindTimeout}

// outage gives a failure of a run in which no test got through to a server, or nil.
func outage(run *result.Run) (first *result.Failure) {
	for _, test := range run.Tests {
		if gotThrough(test) {
			return nil
		}
		if first == nil && view.Gating(test) && isOutage(test.Error) {
			first = test.Error
		}
	}
	return first
}

func isOutage(failure *result.Failure) bool {
	return failure != nil && slices.Contains(outageKinds, failure.Kind)
}

func gotThrough(test *result.Test) bool {
	if !isOutage(test.Error) {
		return test.Calls > 0 || len(test.Loads) > 0
	}
	// A call that another followed was answered.
	return test.Calls > len(test.Outcomes()) || slices.ContainsFunc(test.Loads, func(load *result.Load) bool { return load.Errors < load.Iterations })
}
