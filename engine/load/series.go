package load

import (
	"slices"
	"time"

	"mcpe2e/engine/result"
)

const (
	mostPoints = 300
	// A point shorter than sliver joins the one before it, since its rate would be mostly chance.
	sliver = shortTick / 2
)

// usage is what the server's processes took over a span, and their memory at its end.
type usage struct {
	known  bool
	cpu    time.Duration
	memory int64
}

// point is what the series keeps of some snapshots in a row. It keeps the counts of their histogram,
// because percentiles cannot be merged.
type point struct {
	span
	snapshots int
	warmup    bool
	vus       int
	traffic   traffic
	latency   []bar
	server    usage
	// tools may be shared, so change a copy.
	tools map[string]toolPoint
}

// series is a load's history, in a bounded number of points: when it is full, neighbours merge.
type series struct {
	points []point
	// stride is how many snapshots make a point, less one.
	stride  int
	scratch timing
}

func (s *series) add(p point) {
	last := len(s.points) - 1
	if last >= 0 && (p.to-p.from < sliver || s.points[last].warmup == p.warmup && s.points[last].snapshots <= s.stride) {
		s.points[last] = s.join(s.points[last], p)
		return
	}
	if s.points = append(s.points, p); len(s.points) > mostPoints {
		points := s.points
		s.points, s.stride = nil, 2*s.stride+1
		for _, p := range points {
			s.add(p)
		}
	}
}

// join merges a point with the one that follows it.
func (s *series) join(p, next point) point {
	if p.snapshots == 0 {
		return next
	}
	p.to = next.to
	p.snapshots += next.snapshots
	p.vus = max(p.vus, next.vus)
	p.traffic.merge(next.traffic)
	p.latency = s.timingOf(slices.Concat(p.latency, next.latency)).bars()
	p.tools = s.joinTools(p.tools, next.tools)
	if next.server.known {
		p.server = usage{known: true, cpu: p.server.cpu + next.server.cpu, memory: next.server.memory}
	}
	return p
}

// timingOf is valid until it is next called.
func (s *series) timingOf(bars []bar) *timing {
	s.scratch.reset()
	for _, b := range bars {
		s.scratch.add(b.at, b.count, coarseDigits)
	}
	return &s.scratch
}

func (s *series) interval(p point) result.Interval {
	latency, length := s.timingOf(p.latency), p.to-p.from
	interval := result.Interval{
		EndMs: milliseconds(p.to), DurationMs: milliseconds(length), Warmup: p.warmup, VUs: p.vus,
		Calls: p.traffic.calls, Iterations: p.traffic.iterations, Errors: p.traffic.errors, Dropped: p.traffic.dropped,
		RPS:   ratio(float64(p.traffic.calls), length.Seconds()),
		P50Ms: latency.percentile(50), P95Ms: latency.percentile(95), P99Ms: latency.percentile(99),
	}
	interval.Tools = s.toolIntervals(p.tools)
	if p.server.known {
		interval.Server = &result.Usage{CPUPercent: 100 * ratio(p.server.cpu.Seconds(), length.Seconds()), MemoryBytes: p.server.memory}
	}
	return interval
}

// ratio is 0 where there is nothing to divide by.
func ratio(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return part / whole
}
