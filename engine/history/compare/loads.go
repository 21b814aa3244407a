package compare

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

func hasFailedLoad(outcome *result.Outcome) bool {
	return slices.ContainsFunc(outcome.Loads, func(load *result.Load) bool { return !load.Passed })
}

// endedByLoad reports whether a load failed the test, as opposed to a check after a load with check = False.
func endedByLoad(outcome *result.Outcome) bool {
	message := outcome.Error.Message
	return slices.ContainsFunc(outcome.Loads, func(load *result.Load) bool {
		return !load.Passed && (load.Stopped != "" || len(load.Reasons) == 0 || strings.Contains(message, load.Reasons[0]) || result.IsShortened(message))
	})
}

// newLoadFault says how the loads of a failing test got worse, or returns "".
func newLoadFault(before, after []*result.Load) string {
	for i, old := range matchLoads(before, after) {
		if old == nil {
			continue
		}
		if old.Passed && !after[i].Passed && len(after) < len(before) {
			return fmt.Sprintf("it now stops at load %d, which passed before", i+1)
		}
		if how := loadBeyondKnown(old, after[i]); how != "" {
			return how
		}
	}
	return ""
}

func loadBeyondKnown(before, after *result.Load) string {
	for _, rule := range after.Thresholds {
		held := func(old result.Threshold) bool { return old.Passed && old.Scope == rule.Scope && old.Rule == rule.Rule }
		if !rule.Passed && slices.ContainsFunc(before.Thresholds, held) {
			return fmt.Sprintf("it also breaks %q of %s: got %s", rule.Rule, rule.Scope, rule.Got())
		}
	}
	return errorRise(before, after)
}
