package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// A percentile, mean or share may yet recover. abort_on_fail believes that one is broken only on
// so many samples, with so many on the wrong side, for so long.
const (
	abortSamples   = 20
	abortOffenders = 10
	abortPatience  = 2 * time.Second
)

// Outcome is a load that has ended.
type Outcome struct {
	Report *result.Load

	judge   *judge
	failure *result.Failure
	// findings are what was wrong with what was measured.
	findings []finding
}

// Failure says why the load did not pass, or is nil where it did.
func (o *Outcome) Failure() *result.Failure { return o.failure }

// Void says that the load was ended by something other than the server, so its figures are no verdict.
func (o *Outcome) Void() bool { return o.Report.Stopped != "" && isFatal(o.failure.Kind) }

// Percentile gives any percentile, from 0 to 100, of a scope's times in milliseconds, or nil with no samples.
func (o *Outcome) Percentile(scope string, p float64) *float64 {
	work, _ := o.judge.scope(scope)
	return work.answered.percentile(p)
}

// finding is one reason why a load fails.
type finding struct {
	// label names it in a few words.
	label   string
	failure *result.Failure
	// onErrors says that it concerns failed work, not slow work.
	onErrors bool
}

// conclude gives the verdict. stop is why the load ended early, if it did.
func (j *judge) conclude(stop *result.Failure) *Outcome {
	o := &Outcome{Report: j.report(), judge: j}
	// Failed iterations come first, so that a server's fault has the kind that it has in a single call.
	o.findings = j.unexcusedErrors()
	for _, rule := range j.plan.Rules {
		verdict, broken := j.check(rule)
		o.Report.Thresholds = append(o.Report.Thresholds, verdict)
		o.findings = append(o.findings, broken...)
	}
	o.findings = append(o.findings, j.unexcusedDrops()...)
	if j.total.effort.completed == 0 && stop == nil {
		none := result.Failf(result.KindThreshold, "no iteration was completed")
		if j.plan.Warmup > 0 {
			none.Message += " after the warm-up"
		}
		o.findings = append(o.findings, finding{label: "no iterations", failure: none})
	}
	for _, found := range o.findings {
		o.Report.Reasons = append(o.Report.Reasons, found.failure.Message)
		o.failure = cmp.Or(o.failure, found.failure)
	}
	o.Report.Passed = o.failure == nil
	if stop != nil {
		o.stop(stop)
	}
	return o
}

// stop fails a load that ended early, whatever its figures say.
func (o *Outcome) stop(why *result.Failure) {
	o.failure, o.Report.Passed, o.Report.Stopped = why, false, why.Message
	if len(o.Report.Reasons) == 0 {
		o.Report.Reasons = []string{why.Message}
	}
}

// reworded gives a copy of a failure with another message.
func reworded(failure *result.Failure, format string, args ...any) *result.Failure {
	changed := *failure
	changed.Message = fmt.Sprintf(format, args...)
	return &changed
}

// unexcused adds up the iterations that no rule on errors covers.
func (j *judge) unexcused() *tally {
	if j.plan.excusesErrorsByStage() {
		return cmp.Or(j.total.stages[partUnexcused], &tally{})
	}
	return j.iterations(func(group string) bool { return !j.hasErrorRule(scopeAll) && !j.hasErrorRule(scopeGroup+":"+group) })
}

func (j *judge) hasErrorRule(scope string) bool {
	return slices.ContainsFunc(j.plan.Rules, func(rule Rule) bool { return rule.isOnErrors() && rule.Scope == scope })
}

func (j *judge) unexcusedErrors() []finding {
	unexcused := j.unexcused()
	if unexcused.errors == 0 {
		return nil
	}
	kind := unexcused.commonestKinds()[0]
	first, all := unexcused.samples[kind][0], j.iterations(everyGroup)
	count := fmt.Sprintf("%d of %d iterations failed", all.errors, all.count)
	if unexcused.errors < all.errors {
		parts := "groups"
		if j.plan.excusesErrorsByStage() {
			parts = "stages"
		}
		count += fmt.Sprintf(", %d of them in %s with no rule on errors", unexcused.errors, parts)
	}
	if unexcused.byKind[kind] < unexcused.errors {
		count += fmt.Sprintf(", %d with kind %s", unexcused.byKind[kind], kind)
	}
	return []finding{{label: "failed iterations", onErrors: true, failure: reworded(first, "%s: %s", count, first.Message)}}
}

func (j *judge) unexcusedDrops() []finding {
	all := j.total.traffic
	if all.dropped == 0 || slices.ContainsFunc(j.plan.Rules, func(rule Rule) bool { return rule.metric == metricDropped }) {
		return nil
	}
	failure := result.Failf(result.KindThreshold, "%d of %d starts were dropped, as no user took them in time", all.dropped, all.dropped+all.iterations)
	return []finding{{label: "dropped starts", failure: failure.WithHint(`every virtual user was busy when an iteration was due: raise vus, lower the rate, or allow some with a threshold such as "dropped < 1%"`)}}
}

// measure gives the value that a rule concerns, and how many samples it rests on.
func (j *judge) measure(rule Rule) (value float64, samples int64) {
	if rule.isOnServer() {
		if measured := j.server.measure(rule.metric); measured != nil {
			return *measured, 1
		}
		return 0, 0
	}
	work, outcomes := j.scope(rule.Scope)
	if rule.isTime() {
		return rule.timeIn(&work.answered)
	}
	switch rule.metric {
	case metricToleratedRate:
		return ratio(100*float64(work.tolerated), float64(work.count)), work.count
	case metricToleratedErrors:
		return float64(work.tolerated), work.count
	case metricErrorRate:
		return ratio(100*float64(outcomes.errors), float64(outcomes.count)), outcomes.count
	case metricErrors:
		return float64(outcomes.errors), outcomes.count
	case metricRPS:
		if stage, _ := splitStage(rule.Scope); stage != "" {
			return j.stageRPS(j.stages.find(stage), work), work.count
		}
		return j.rps(work), work.count
	case metricCount:
		return float64(work.count), work.count
	default:
		dropped := j.total.traffic.dropped
		if samples = dropped + outcomes.count; rule.inPercent {
			return ratio(100*float64(dropped), float64(samples)), samples
		}
		return float64(dropped), samples
	}
}

// check gives the verdict on a rule, and a finding where it is broken.
func (j *judge) check(rule Rule) (result.Threshold, []finding) {
	verdict := result.Threshold{Scope: rule.Scope, Rule: rule.Text, Actual: "no samples"}
	failure := result.Failf(result.KindThreshold, "threshold %q has no samples", rule)
	_, within := splitStage(rule.Scope)
	if value, samples := j.measure(rule); samples > 0 {
		verdict.Actual, verdict.Basis, verdict.Passed = rule.format(value), rule.basis(), rule.holdsFor(value)
		if held, broken := j.brokenInHold(rule); verdict.Passed && broken {
			verdict.Actual, verdict.Basis, verdict.Passed = rule.format(held), "in the hold", false
		}
		failure.Message = fmt.Sprintf("threshold %q is broken: got %s", rule, verdict.Got())
	} else if rule.isOnServer() {
		failure.Hint = j.server.whyUnmeasured()
	} else if kind, name := splitScope(within); name != "" && j.talliesOf(kind)[name] == nil {
		failure.Hint = suggest.Hint(name, slices.Sorted(maps.Keys(j.talliesOf(kind))), kind+"s that ran")
	}
	if verdict.Passed {
		return verdict, nil
	}
	return verdict, []finding{{label: rule.String(), failure: failure, onErrors: rule.isOnErrors()}}
}

// hopeless gives the failure of a running load that is certain, or all but certain, to fail.
func (j *judge) hopeless() *result.Failure {
	found := j.unexcusedErrors()
	for i, rule := range j.plan.Rules {
		if j.isLost(i, rule) {
			_, broken := j.check(rule)
			found = append(found, broken...)
		}
	}
	if found = append(found, j.unexcusedDrops()...); len(found) == 0 {
		return nil
	}
	return reworded(found[0].failure, "abort_on_fail: %s", found[0].failure.Message)
}

func (j *judge) isLost(index int, rule Rule) bool {
	value, samples := j.measure(rule)
	if samples == 0 || rule.holdsFor(value) || !rule.isCeiling() || rule.metric == metricRPS || rule.metric == metricMin ||
		rule.isOnServer() && rule.metric != metricMemory {
		delete(j.brokenSince, index)
		return false
	}
	work, outcomes := j.scope(rule.Scope)
	var manyOffend bool
	switch {
	case rule.metric == metricPercentile || rule.metric == metricMean:
		manyOffend = !rule.holdsFor(work.answered.atRank(samples - abortOffenders + 1))
	case !rule.inPercent || rule.bound == 0:
		return true // A count or a maximum never falls, and a share never returns to 0.
	case rule.metric == metricErrorRate:
		manyOffend = outcomes.errors >= abortOffenders
	case rule.metric == metricToleratedRate:
		manyOffend = work.tolerated >= abortOffenders
	default:
		manyOffend = j.total.traffic.dropped >= abortOffenders
	}
	if samples < abortSamples || !manyOffend {
		delete(j.brokenSince, index)
		return false
	}
	j.brokenSince[index] = cmp.Or(j.brokenSince[index], j.total.to)
	return j.total.to-j.brokenSince[index] >= abortPatience
}
