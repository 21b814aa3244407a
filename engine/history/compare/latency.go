package compare

import (
	"fmt"
	"maps"
	"slices"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// The calls that both runs need for a percentile to fail the run, and for a p95 to be shown.
// With fewer, one stall of the machine would decide it.
const (
	callsToFailP50 = 5
	callsToShowP95 = 20
	callsToFailP95 = 100
)

// timing is one tool's latency in one run.
type timing struct {
	calls    int64
	p50, p95 *float64
}

// latencyGrader collects the changes in latency.
type latencyGrader struct {
	Tolerance
	changes []result.LatencyChange
	// failures are sentences, and unproven counts those that too few or unlike calls held to a warning.
	failures []string
	unproven int
	// small counts those outside loads that CallFloor held to a warning.
	small int
}

func (c *comparer) compareLatency(servers []serverPair, loads []loadPair, tolerance Tolerance) {
	g := latencyGrader{Tolerance: tolerance, changes: c.Latency}
	for _, server := range servers {
		g.gradeTools(server.after.Name, toolTimings(server.before), toolTimings(server.after), !c.partial)
	}
	g.CallFloor = 0 // A load has enough calls for any rise to count.
	for _, p := range loads {
		if p.haveOneStrength() {
			g.gradeTools(p.where, loadTimings(p.before), loadTimings(p.after), p.test.Quarantine == "")
		} else if !p.areSearches() {
			c.note("the figures of %s are not compared: its name, users or rate changed", p.where)
		}
	}
	c.Latency = g.changes
	c.regress(g.failures...)
	if g.small > 0 {
		c.note("%s beyond the limit, but only a warning: outside a load, a rise of under %s fails only with --latency-fail or --latency-floor",
			view.Plural(g.small, "latency figure"), tolerance.CallFloor)
	}
	if g.unproven > 0 {
		c.note("%s beyond the limit, but only a warning: too few calls, different tests, or a test in quarantine", view.Plural(g.unproven, "latency figure"))
	}
}

func toolTimings(server *result.Server) map[string]timing {
	timings := map[string]timing{}
	for _, tool := range server.Tools {
		timings[tool.Name] = timing{tool.Calls - tool.Errors, tool.P50Ms, tool.P95Ms}
	}
	return timings
}

func loadTimings(load *result.Load) map[string]timing {
	connects := load.Connects
	timings := map[string]timing{"(connect)": {connects.Count - connects.Errors, connects.P50Ms, connects.P95Ms}}
	for name, tool := range load.Tools {
		if tool != nil {
			timings[name] = timing{tool.Count - tool.Errors, tool.P50Ms, tool.P95Ms}
		}
	}
	return timings
}

func (g *latencyGrader) gradeTools(where string, before, after map[string]timing, mayFail bool) {
	for _, tool := range slices.Sorted(maps.Keys(after)) {
		calls := min(before[tool].calls, after[tool].calls)
		g.grade(result.LatencyChange{Where: where, Tool: tool, Metric: "p50"}, before[tool].p50, after[tool].p50, mayFail && calls >= callsToFailP50)
		if calls >= callsToShowP95 {
			g.grade(result.LatencyChange{Where: where, Tool: tool, Metric: "p95"}, before[tool].p95, after[tool].p95, mayFail && calls >= callsToFailP95)
		}
	}
}

func (g *latencyGrader) grade(change result.LatencyChange, before, after *float64, mayFail bool) {
	if before == nil || after == nil {
		return
	}
	change.OldMs, change.NewMs, change.Level = *before, *after, result.LevelOK
	rise := *after - *before
	exceeds := func(share Rise) bool { return rise >= result.Ms(g.Floor) && rise > float64(share)**before }
	switch {
	case exceeds(g.Fail) && mayFail && rise < result.Ms(g.CallFloor):
		change.Level = result.LevelWarn
		g.small++
	case exceeds(g.Fail) && mayFail:
		change.Level = result.LevelFail
		g.failures = append(g.failures, fmt.Sprintf("the %s of %s (%s) rose from %s to %s, more than the %.4g%% allowed",
			change.Metric, change.Tool, change.Where, view.Latency(before), view.Latency(after), g.Fail*100))
	case exceeds(g.Fail):
		change.Level = result.LevelWarn
		g.unproven++
	case exceeds(g.Warn):
		change.Level = result.LevelWarn
	}
	g.changes = append(g.changes, change)
}
