package load

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"mcpe2e/engine/result"
)

// judge merges a load's snapshots, and draws its figures from them.
type judge struct {
	plan        Plan
	total       *snapshot
	series      series
	turnarounds Turnarounds
	stages      stageList
	server      usageTotals
	// began is when the load's clock started.
	began time.Time
	// latest is the interval that progress last gave, and recent what has come since.
	latest, recent point
	// brokenSince holds, by rule, when it began to be clearly broken.
	brokenSince map[int]time.Duration
}

func newJudge(plan Plan) *judge {
	j := &judge{plan: plan, total: newSnapshot(), stages: plan.stageList(), brokenSince: map[int]time.Duration{}}
	for _, group := range plan.Groups {
		j.total.groups.of(group.Name)
	}
	return j
}

func (j *judge) add(s *snapshot, server usage) {
	j.total.merge(s)
	p := point{
		span: s.span, snapshots: 1, warmup: (s.from+s.to)/2 < j.plan.Warmup,
		vus: s.peakVUs, traffic: s.traffic, latency: s.latency.bars(), server: server,
	}
	j.recent = j.series.join(j.recent, p)
	p.tools = s.toolPoints()
	j.series.add(p)
	j.server.add(s, server, j.plan.hold())
}

// intervals returns the figures of some points of the series.
func (j *judge) intervals(points ...point) []result.Interval {
	intervals, profile, length := make([]result.Interval, len(points)), j.plan.profile(), j.plan.length()
	for i, p := range points {
		intervals[i] = j.series.interval(p)
		intervals[i].Time = j.began.Add(p.to).UTC().Truncate(time.Millisecond)
		if middle := (p.from + p.to) / 2; j.plan.Rate > 0 && middle <= length {
			intervals[i].Rate = profile.levelAt(middle)
		}
	}
	return intervals
}

// liveStats adds a histogram to the figures of each scope.
func (j *judge) liveStats(scopes tallies) map[string]*result.Stats {
	stats := j.statsByName(scopes)
	for name, t := range scopes {
		stats[name].Histogram = t.answered.forPrometheus()
	}
	return stats
}

func (j *judge) progress() result.LoadProgress {
	if j.recent.to-j.recent.from < sliver {
		j.recent = j.series.join(j.latest, j.recent)
	}
	j.latest, j.recent = j.recent, point{}
	interval, all := j.intervals(j.latest)[0], j.total.traffic
	interval.SoFar = &result.ScopeStats{
		Groups: j.liveStats(j.total.groups), Tools: j.liveStats(j.total.tools), Connects: j.liveStats(tallies{"": &j.total.connects})[""],
	}
	return result.LoadProgress{
		Name: j.plan.Name, Shape: j.plan.shape(), Interval: interval,
		Calls: all.calls, Iterations: all.iterations, Errors: all.errors, Dropped: all.dropped,
	}
}

// iterations adds up the counts and errors of the groups that keep admits.
func (j *judge) iterations(keep func(group string) bool) *tally {
	var sum tally
	for _, group := range j.plan.Groups {
		if keep(group.Name) {
			sum.mergeErrors(j.total.groups[group.Name])
		}
	}
	return &sum
}

func everyGroup(string) bool { return true }

// scope gives the tally that a scope's count, rate and times are of, and the one that its errors are of.
func (j *judge) scope(scope string) (work, outcomes *tally) {
	if stage, within := splitStage(scope); stage != "" {
		return j.inPart(strconv.Itoa(j.stages.find(stage)), within)
	}
	kind, name := splitScope(scope)
	switch kind {
	case scopeAll:
		return &j.total.calls, j.iterations(everyGroup)
	case scopeConnect:
		return &j.total.connects, &j.total.connects
	}
	t := cmp.Or(j.talliesOf(kind)[name], &tally{})
	return t, t
}

func (j *judge) talliesOf(kind string) tallies {
	return map[string]tallies{scopeGroup: j.total.groups, scopeTool: j.total.tools, scopeStep: j.total.steps, scopeFirstEvent: j.total.firstEvents}[kind]
}

// rps is over as much of the hold as has passed or, where it never began, over what was measured.
func (j *judge) rps(t *tally) float64 {
	hold := j.plan.hold()
	if j.total.to <= hold.from {
		return ratio(float64(t.count), (j.total.to - j.plan.Warmup).Seconds())
	}
	return ratio(float64(t.inHold), (min(j.total.to, hold.to) - hold.from).Seconds())
}

func (j *judge) stats(work, outcomes *tally) result.Stats {
	stats := result.Stats{
		Count: work.count, ExpectedErrors: work.expected, ToleratedErrors: work.tolerated, RPS: j.rps(work), Times: work.answered.times(),
		Errors: outcomes.errors, ErrorRate: ratio(float64(outcomes.errors), float64(outcomes.count)),
		ErrorsByKind: map[result.Kind]int64{},
	}
	maps.Copy(stats.ErrorsByKind, outcomes.byKind)
	if work.failed.count > 0 {
		stats.Failed = new(work.failed.times())
	}
	return stats
}

func (j *judge) statsByName(scopes tallies) map[string]*result.Stats {
	stats := make(map[string]*result.Stats, len(scopes))
	for name, t := range scopes {
		stats[name] = new(j.stats(t, t))
	}
	return stats
}

// report gives the figures, without a verdict.
func (j *judge) report() *result.Load {
	total, iterations := j.total, j.iterations(everyGroup)
	report := &result.Load{
		Name: j.plan.Name, Shape: j.plan.shape(), DurationMs: milliseconds(total.to),
		Stats:      j.stats(&total.calls, iterations),
		Iterations: iterations.count, CallErrors: total.calls.errors, Dropped: total.traffic.dropped,
		Groups: map[string]*result.GroupStats{}, Tools: j.statsByName(total.tools), Steps: j.statsByName(total.steps),
		Connects: j.stats(&total.connects, &total.connects), Thresholds: []result.Threshold{},
		Warnings: j.warnings(), Sizing: j.sizing(), Series: j.intervals(j.series.points...), Distribution: total.calls.answered.buckets(),
		FirstEvents: j.statsByName(total.firstEvents), StartedAt: j.began.UTC().Truncate(time.Millisecond), Stages: j.stageReports(), Server: j.server.figures(),
		Curves: curvesOf(j.readings(), j.hadNoSpareCPU()), SlowestCalls: total.kept.Slowest, FailedCalls: total.kept.failedInOrder(),
	}
	for i, share := range j.plan.shares() {
		name := j.plan.Groups[i].Name
		t := total.groups[name]
		report.Groups[name] = &result.GroupStats{Stats: j.stats(t, t), ShareAsked: share, ShareAchieved: ratio(float64(t.count), float64(iterations.count))}
	}
	for _, kind := range iterations.commonestKinds() {
		report.ErrorSamples = append(report.ErrorSamples, result.ErrorSample{Kind: kind, Count: iterations.byKind[kind], Failures: iterations.samples[kind]})
	}
	return report
}

func (t *tally) commonestKinds() []result.Kind {
	return slices.SortedFunc(maps.Keys(t.byKind), func(a, b result.Kind) int {
		return cmp.Or(cmp.Compare(t.byKind[b], t.byKind[a]), cmp.Compare(a, b))
	})
}
