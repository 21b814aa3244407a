package load

import (
	"maps"

	"mcpe2e/engine/result"
)

// toolTraffic is what the series shows of one tool. Unlike a tally's other figures, it includes the warm-up.
type toolTraffic struct {
	calls, errors int64
	latency       timing
}

func (t *toolTraffic) add(s *sample) {
	t.calls++
	t.errors += oneIf(s.kind != "" && (!s.expected || s.tolerated))
	if s.kind == "" || s.kind == result.KindTimeout {
		t.latency.add(s.took-s.waited, 1, coarseDigits)
	}
}

// toolPoint is a toolTraffic in a few bytes for each bar, since a series may hold a hundred tools at each point.
type toolPoint struct {
	Calls, Errors int64
	// Timed counts the samples of Latency.
	Timed   int64
	Latency packedTiming
}

func (t *toolTraffic) pack() toolPoint {
	return toolPoint{Calls: t.calls, Errors: t.errors, Timed: t.latency.count, Latency: t.latency.pack()}
}

func (t *toolTraffic) absorb(packed toolPoint) {
	t.calls, t.errors = t.calls+packed.Calls, t.errors+packed.Errors
	t.latency.absorb(packed.Latency, coarseDigits)
}

// toolPoints returns the traffic of the tools that were called in an interval.
func (s *snapshot) toolPoints() map[string]toolPoint {
	points := map[string]toolPoint{}
	for name, t := range s.tools {
		if t.charted.calls > 0 {
			points[name] = t.charted.pack()
		}
	}
	return points
}

// sumOf is valid until the series' scratch is next used.
func (s *series) sumOf(points ...toolPoint) *toolTraffic {
	s.scratch.prepare(coarseDigits)
	s.scratch.reset()
	sum := &toolTraffic{latency: s.scratch}
	for _, point := range points {
		sum.absorb(point)
	}
	s.scratch = sum.latency
	return sum
}

func (s *series) joinTools(tools, next map[string]toolPoint) map[string]toolPoint {
	joined := map[string]toolPoint{}
	maps.Copy(joined, tools)
	for name, point := range next {
		joined[name] = s.sumOf(joined[name], point).pack()
	}
	return joined
}

func (s *series) toolIntervals(tools map[string]toolPoint) map[string]result.ToolInterval {
	if len(tools) == 0 {
		return nil
	}
	intervals := make(map[string]result.ToolInterval, len(tools))
	for name, point := range tools {
		latency := &s.sumOf(point).latency
		intervals[name] = result.ToolInterval{
			Calls: point.Calls, Errors: point.Errors, P50Ms: latency.percentile(50), P95Ms: latency.percentile(95), P99Ms: latency.percentile(99),
		}
	}
	return intervals
}
