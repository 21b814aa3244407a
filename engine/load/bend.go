package load

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"mcpe2e/engine/result"
)

const (
	// A curve has at most about curveSteps points, each of at least fewestPerStep calls.
	curveSteps    = 25
	fewestPerStep = 15

	// A tool has slowed where its median at the highest load is slowFactor times its best, and slowMs longer.
	slowFactor = 2
	slowMs     = 20
	// The bend is where the median passes its best by riseShare and by riseMs, never to return.
	riseShare = 0.25
	riseMs    = 5
	// A rise that is shorter than fewestSlowSnapshots, or has fewer calls than two steps, may be one stall.
	fewestSlowSnapshots = 3
)

// reading holds the tools' times at one level of load, users or rate.
type reading struct {
	level     float64
	snapshots int
	tools     map[string]toolPoint
	// isProbe keeps a reading apart from those at levels nearby, which a search has gone to the trouble of telling apart.
	isProbe bool
}

// levelAt returns the users or the rate at a time. After the end it is the last level.
func (p profile) levelAt(at time.Duration) float64 {
	for _, s := range p {
		if at < s.to {
			return s.first + (s.last-s.first)*(at-s.from).Seconds()/s.seconds()
		}
	}
	return p[len(p)-1].last
}

// readings returns the points of the series at which the load was at its highest so far. On the way
// down a server may still be working off a backlog, which says nothing about that level.
func (j *judge) readings() (readings []reading) {
	profile, highest := j.plan.profile(), 0.0
	for _, p := range j.series.points {
		level := profile.levelAt((p.from + p.to) / 2)
		if j.plan.Rate == 0 {
			level = math.Ceil(level)
		}
		if level >= highest {
			highest, readings = level, append(readings, reading{level: level, snapshots: p.snapshots, tools: p.tools})
		}
	}
	return readings
}

// wholeReading pools the series from the start of the hold, for a load that stands for one level.
func (j *judge) wholeReading(level float64) reading {
	whole := reading{level: level, isProbe: true}
	for _, p := range j.series.points {
		if (p.from+p.to)/2 >= j.plan.hold().from {
			whole.snapshots, whole.tools = whole.snapshots+p.snapshots, j.series.joinTools(whole.tools, p.tools)
		}
	}
	return whole
}

// curvesOfProbes draws each tool's latency against the rates that a capacity search tried.
func curvesOfProbes(trials []trial) []result.Curve {
	var readings []reading
	var generatorBusy bool
	for _, t := range trials {
		readings, generatorBusy = append(readings, t.reading), generatorBusy || t.noSpareCPU
	}
	slices.SortFunc(readings, func(a, b reading) int { return cmp.Compare(a.level, b.level) })
	return curvesOf(readings, generatorBusy)
}

// curvesOf draws each tool's latency against readings that rise in level. The tools that bent come first, the earliest first.
// Where the generator had no CPU to spare and every tool slowed, the cause may be the generator, and no bend is marked.
func curvesOf(readings []reading, generatorBusy bool) (curves []result.Curve) {
	tools := map[string]bool{}
	for _, r := range readings {
		for name := range r.tools {
			tools[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		if steps := stepsOf(readings, name); len(steps) > 1 {
			curve := result.Curve{Tool: name, Bend: bendOf(steps)}
			for _, step := range steps {
				curve.Points = append(curve.Points, step.CurvePoint)
			}
			curves = append(curves, curve)
		}
	}
	if generatorBusy && !slices.ContainsFunc(curves, func(curve result.Curve) bool { return curve.Bend == nil }) {
		for i := range curves {
			curves[i].Bend = nil
		}
	}
	slices.SortStableFunc(curves, func(a, b result.Curve) int {
		straight := &result.Bend{Load: math.Inf(1)}
		first, second := cmp.Or(a.Bend, straight), cmp.Or(b.Bend, straight)
		return cmp.Or(cmp.Compare(first.Load, second.Load), cmp.Compare(second.ToMs-second.FromMs, first.ToMs-first.FromMs))
	})
	return curves
}

// curveStep is a point of a curve, with what it takes to tell a rise from chance.
type curveStep struct {
	result.CurvePoint
	p25Ms, p75Ms float64
	snapshots    int
}

// stepsOf pools one tool's readings into steps. A step ends only when enough calls are left for another.
func stepsOf(readings []reading, tool string) (steps []curveStep) {
	var left int64
	for _, r := range readings {
		left += r.tools[tool].Timed
	}
	var pooled timing
	var step curveStep
	width, from := readings[len(readings)-1].level/curveSteps, 0.0
	for i, r := range readings {
		if point := r.tools[tool]; point.Timed > 0 {
			pooled.absorb(point.Latency, coarseDigits)
			left, step.Load, step.snapshots = left-point.Timed, r.level, step.snapshots+r.snapshots
		}
		if pooled.count < fewestPerStep || left > 0 && (left < fewestPerStep || readings[i+1].level == r.level || r.level-from < width && !r.isProbe) {
			continue
		}
		step.Calls, step.P50Ms, step.P95Ms = pooled.count, *pooled.percentile(50), *pooled.percentile(95)
		step.p25Ms, step.p75Ms = *pooled.percentile(25), *pooled.percentile(75)
		steps, step, from = append(steps, step), curveStep{}, r.level
		pooled.reset()
	}
	return steps
}

// bendOf returns nil unless the tool ended clearly slower than its best. It follows the median, which a few stalls
// do not move. A tool whose times vary widely has a median that varies too, so the middle halves must not overlap either.
func bendOf(steps []curveStep) *result.Bend {
	best, last := slices.MinFunc(steps, func(a, b curveStep) int { return cmp.Compare(a.P50Ms, b.P50Ms) }), steps[len(steps)-1]
	if last.P50Ms < max(slowFactor*best.P50Ms, best.P50Ms+slowMs) || last.p25Ms <= max(best.p75Ms, (1+riseShare)*best.P50Ms) {
		return nil
	}
	// The rise is measured from the usual median before it, since the best of many is partly luck.
	var fast []float64
	for _, step := range steps {
		if step.P50Ms < max(slowFactor*best.P50Ms, best.P50Ms+riseMs) && step.p25Ms <= max(best.p75Ms, best.P50Ms+riseMs) {
			fast = append(fast, step.P50Ms)
		}
	}
	slices.Sort(fast)
	usual := fast[(len(fast)-1)/2]
	var snapshots int
	var calls int64
	at := len(steps) - 1
	for ; steps[at].P50Ms > max((1+riseShare)*usual, usual+riseMs); at-- {
		snapshots, calls = snapshots+steps[at].snapshots, calls+steps[at].Calls
	}
	if snapshots < fewestSlowSnapshots || calls < 2*fewestPerStep {
		return nil
	}
	return &result.Bend{Load: steps[at].Load, FromMs: usual, ToMs: last.P50Ms}
}
