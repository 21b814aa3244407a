package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/result/stats"
)

// A group of a failing load is worse where its share of errors rose by this much, and chance is this unlikely a cause.
const (
	leastErrorRise = 0.05
	errorRiseAlpha = 0.01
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
	for i := range min(len(before), len(after)) {
		if before[i].Passed && !after[i].Passed && len(after) < len(before) {
			return fmt.Sprintf("it now stops at load %d, which passed before", i+1)
		}
		if how := loadBeyondKnown(before[i], after[i]); how != "" {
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
	successes := func(group *result.GroupStats) stats.Sample {
		return stats.Sample{Passed: int(group.Count - group.Errors), Trials: int(group.Count)}
	}
	for _, name := range slices.Sorted(maps.Keys(after.Groups)) {
		old, now := before.Groups[name], after.Groups[name]
		if old != nil && now != nil && now.ErrorRate-old.ErrorRate >= leastErrorRise && stats.FisherFall(successes(old), successes(now)) <= errorRiseAlpha {
			return fmt.Sprintf("the errors of group %q rose from %s to %s", name, view.Percent(old.ErrorRate), view.Percent(now.ErrorRate))
		}
	}
	return ""
}
