package compare

import (
	"fmt"
	"maps"
	"slices"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/result/stats"
)

// A group of a failing load is worse where its share of errors rose by this much, and chance is this unlikely a cause.
const (
	leastErrorRise = 0.05
	errorRiseAlpha = 0.01
)

// beyondKnown says how a test that failed in both runs now fails otherwise, or gives "".
// A failure in the baseline excuses that failure, and not whatever else may go wrong in its test.
func (p pair) beyondKnown() string {
	if p.before.Status != result.Failed || p.after.Status != result.Failed || p.before.Error == nil || p.after.Error == nil {
		return ""
	}
	known, now := p.before.Error, p.after.Error
	if known.Kind != now.Kind {
		return fmt.Sprintf("kind %s, where it was %s: %s", now.Kind, known.Kind, now.Message)
	}
	for i, load := range p.after.Loads[:min(len(p.before.Loads), len(p.after.Loads))] {
		if how := loadBeyondKnown(p.before.Loads[i], load); how != "" {
			return how
		}
	}
	// Which of its many failures a load shows is a matter of chance.
	failed := func(load *result.Load) bool { return !load.Passed }
	if p.failsElsewhere() && (!slices.ContainsFunc(p.before.Loads, failed) || !slices.ContainsFunc(p.after.Loads, failed)) {
		return "at another point: " + now.Message
	}
	return ""
}

// failsElsewhere goes by the text of the failing code, since lines move when a script is edited. A helper or
// a loop runs the same code many times, and there the counts tell, unless it was the same check tried again.
func (p pair) failsElsewhere() bool {
	known, now := p.before.Error, p.after.Error
	if failingCode(known) != failingCode(now) {
		return true
	}
	sameCall := known.Call == nil || now.Call == nil || known.Call.Name == now.Call.Name && known.Call.Arguments == now.Call.Arguments
	return (p.before.Checks != p.after.Checks || p.before.Calls != p.after.Calls) && (known.Want != now.Want || !sameCall)
}

// failingCode is what the caret covers.
func failingCode(failure *result.Failure) string {
	line := []rune(failure.Source)
	line = line[min(max(failure.Column-1, 0), len(line)):]
	return string(line[:min(max(failure.Width, 0), len(line))])
}

func loadBeyondKnown(before, after *result.Load) string {
	for _, rule := range after.Thresholds {
		held := func(old result.Threshold) bool { return old.Passed && old.Scope == rule.Scope && old.Rule == rule.Rule }
		if !rule.Passed && slices.ContainsFunc(before.Thresholds, held) {
			return fmt.Sprintf("it also breaks %q of %s: got %s", rule.Rule, rule.Scope, rule.Actual)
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

// outageKinds are those of a server that is down, or turns the run away.
var outageKinds = []result.Kind{result.KindServerExited, result.KindConnect, result.KindAuth, result.KindHTTP, result.KindTimeout}

// outage gives a failure of a run that tried to connect and never did, or nil.
func outage(run *result.Run) *result.Failure {
	at := slices.IndexFunc(run.Tests, func(test *result.Test) bool {
		return view.Gating(test) && test.Error != nil && slices.Contains(outageKinds, test.Error.Kind)
	})
	if at < 0 || len(run.Servers) > 0 {
		return nil
	}
	return run.Tests[at].Error
}
