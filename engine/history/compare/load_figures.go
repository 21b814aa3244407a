package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/result/stats"
)

const (
	// leastFall is the share by which capacity or throughput must fall.
	leastFall = 0.3
	// A throughput of fewer calls, or over less time, is mostly chance.
	callsToFailThroughput = 20
	msToFailThroughput    = 1000
	// A share of errors must rise by leastErrorRise, and chance must be as unlikely a cause as errorRiseAlpha.
	leastErrorRise = 0.01
	errorRiseAlpha = 0.01
	// roundingError keeps a change of exactly a limit from falling short of it.
	roundingError = 1e-9
)

// loadPair is a load in both runs.
type loadPair struct {
	where         string
	test          *result.Test
	before, after *result.Load
}

func pairLoads(pairs []pair) (loads []loadPair) {
	for _, p := range pairs {
		if !p.ranInBoth() {
			continue
		}
		for i, before := range matchLoads(p.before.Loads, p.after.Loads) {
			if before == nil {
				continue
			}
			where := p.after.ID
			if len(p.after.Loads) > 1 {
				where = fmt.Sprintf("%s, load %d", where, i+1)
			}
			loads = append(loads, loadPair{where, p.after, before, p.after.Loads[i]})
		}
	}
	return loads
}

// matchLoads returns, for each load of after, the one of before to compare it with, or nil. Loads are matched by their
// settings, so that adding or moving one leaves the others compared. The rest are matched in order.
func matchLoads(before, after []*result.Load) []*result.Load {
	matches, left := make([]*result.Load, len(after)), slices.Clone(before)
	inOrder := func(loadPair) bool { return true }
	for _, fits := range []func(loadPair) bool{loadPair.areAlike, inOrder} {
		for i, load := range after {
			j := slices.IndexFunc(left, func(old *result.Load) bool { return fits(loadPair{before: old, after: load}) })
			if matches[i] == nil && j >= 0 {
				matches[i] = left[j]
				left = slices.Delete(left, j, j+1)
			}
		}
	}
	return matches
}

// areAlike reports whether the two loads run the same workflows with the same settings.
func (p loadPair) areAlike() bool {
	sameGroups := slices.Equal(slices.Sorted(maps.Keys(p.before.Groups)), slices.Sorted(maps.Keys(p.after.Groups)))
	return sameGroups && (p.areSearches() || p.haveOneStrength())
}

func (p loadPair) areSearches() bool {
	return p.before.Capacity != nil && p.after.Capacity != nil && p.before.Name == p.after.Name
}

func (p loadPair) haveOneStrength() bool {
	return p.before.Name == p.after.Name && p.before.Shape.VUs == p.after.Shape.VUs && p.before.Shape.Rate == p.after.Shape.Rate
}

// compareLoads finds the falls in capacity and throughput, and the rises in errors.
func (c *comparer) compareLoads(loads []loadPair, tolerance Tolerance) {
	var worse []string
	for _, p := range loads {
		var fall, rise string
		if p.areSearches() {
			fall = c.capacityFall(p)
		} else if p.haveOneStrength() {
			fall = c.throughputFall(p)
		}
		// A test that is worse already says so, and often for these very errors.
		isWorse := slices.ContainsFunc(c.Tests, func(change result.TestChange) bool { return change.ID == p.test.ID && change.Regression })
		if p.haveOneStrength() && !isWorse {
			rise = errorRise(p.before, p.after)
		}
		report := func(how string, mayFail bool) {
			switch {
			case how == "":
			case mayFail && p.test.Quarantine == "":
				worse = append(worse, fmt.Sprintf("%s (%s)", how, p.where))
			default:
				c.note("%s (%s), which fails nothing in quarantine or under --latency-fail off", how, p.where)
			}
		}
		report(fall, !math.IsInf(float64(tolerance.Fail), 1))
		report(rise, true)
	}
	c.regress(worse...)
}

func fell(before, after float64) bool {
	return before > 0 && after <= (1-leastFall+roundingError)*before
}

// capacityFall describes a fall that is the server's doing, or returns "".
func (c *comparer) capacityFall(p loadPair) string {
	before, after := p.before.Capacity, p.after.Capacity
	if !fell(before.Rate, after.Rate) {
		return ""
	}
	fall := fmt.Sprintf("capacity fell from %s/s to %s/s", view.Number(before.Rate), view.Number(after.Rate))
	sameRule := func(a, b result.Threshold) bool { return a.Scope == b.Scope && a.Rule == b.Rule }
	// Such a probe shows the fall even if mcpe2e was the limit in another.
	provesFall := func(probe result.Probe) bool {
		return !probe.Passed && probe.LimitedBy == "" && fell(before.Rate, probe.Rate)
	}
	var doubt string
	switch {
	case !slices.EqualFunc(p.before.Thresholds, p.after.Thresholds, sameRule):
		doubt = "its thresholds changed"
	case slices.ContainsFunc(after.Probes, provesFall):
		return fall
	case after.LimitedBy == result.LimitedByGenerator, after.LimitedBy == result.LimitedByUsers && p.after.Shape.VUs < p.before.Shape.VUs:
		doubt = "the search was " + view.Limit(after.LimitedBy)
	case !slices.ContainsFunc(after.Probes, func(probe result.Probe) bool { return !probe.Passed && probe.Rate <= before.Rate }):
		doubt = "no rate up to the old one failed"
	default:
		return fall
	}
	c.note("%s (%s), which is no regression because %s", fall, p.where, doubt)
	return ""
}

// throughputFall describes a fall in what the same fixed users got done, or returns "".
func (c *comparer) throughputFall(p loadPair) string {
	before, after := p.before, p.after
	if after.Shape.Rate > 0 || !fell(before.RPS, after.RPS) {
		return ""
	}
	fall := fmt.Sprintf("throughput with %s fell from %s to %s calls a second", view.Plural(after.Shape.VUs, "user"), view.Number(before.RPS), view.Number(after.RPS))
	sameLevels := func(a, b result.Stage) bool { return a.From == b.From && a.To == b.To }
	var doubt string
	switch {
	case before.Count < callsToFailThroughput || after.DurationMs-after.Shape.WarmupMs < msToFailThroughput:
		doubt = "the load is too short to tell"
	case before.Shape.ThinkMs != after.Shape.ThinkMs || before.Shape.RampMs != after.Shape.RampMs || before.Shape.Sessions != after.Shape.Sessions ||
		before.Shape.Iterations != after.Shape.Iterations || len(before.Stages) > 0 && !slices.EqualFunc(before.Stages, after.Stages, sameLevels):
		doubt = "its think time, ramp, sessions or iterations differ"
	default:
		return fall
	}
	c.note("%s (%s), which is no regression because %s", fall, p.where, doubt)
	return ""
}

// errorRise describes the first share of errors that rose beyond chance, or returns "". It looks at
// each group and tool as well as the whole, since a rare one can fail often and hardly move the whole.
func errorRise(before, after *result.Load) string {
	var sentences []string
	var pValues []float64
	add := func(what string, oldErrors, oldCount, errors, count int64) {
		if oldCount == 0 || count == 0 {
			return
		}
		old, now := stats.Sample{Passed: int(oldCount - oldErrors), Trials: int(oldCount)}, stats.Sample{Passed: int(count - errors), Trials: int(count)}
		if old.Rate()-now.Rate() >= leastErrorRise-roundingError {
			sentences = append(sentences, fmt.Sprintf("%s rose from %s to %s", what, view.Percent(1-old.Rate()), view.Percent(1-now.Rate())))
			pValues = append(pValues, stats.FisherFall(old, now))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after.Groups)) {
		if old, now := before.Groups[name], after.Groups[name]; old != nil && now != nil {
			add(fmt.Sprintf("the errors of group %q", name), old.Errors, old.Count, now.Errors, now.Count)
		}
	}
	add("the share of iterations that failed", before.Errors, before.Iterations, after.Errors, after.Iterations)
	for _, name := range slices.Sorted(maps.Keys(after.Tools)) {
		if old, now := before.Tools[name], after.Tools[name]; old != nil && now != nil {
			tolerated := old.ToleratedErrors
			if before.StartedAt.IsZero() { // Such a report is older, and counts them only among the expected errors.
				tolerated = old.ExpectedErrors
			}
			add(fmt.Sprintf("the errors of tool %q, tolerated ones included,", name), old.Errors+tolerated, old.Count, now.Errors+now.ToleratedErrors, now.Count)
		}
	}
	// Each further share is one more chance of a false alarm.
	shares := float64(max(len(after.Groups)+len(after.Tools)-1, 1))
	if i := slices.IndexFunc(pValues, func(p float64) bool { return p*shares <= errorRiseAlpha }); i >= 0 {
		return sentences[i]
	}
	return ""
}
