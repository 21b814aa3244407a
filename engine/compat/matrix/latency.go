package matrix

import (
	"fmt"
	"math"
	"strings"
	"time"

	"mcpe2e/engine/compat"
	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// leastSlowdown is the least rise that counts, since a result is one measurement with a process's start in it.
const leastSlowdown = 500 * time.Millisecond

// Slowdown is a compatible result that took longer than the baseline's, as a whole or in some phases.
type Slowdown struct {
	compat.Cell
	PreviousMs float64 `json:"previous_ms"`
	DurationMs float64 `json:"duration_ms"`
	// Phases are those that passed the level for a warning or for a failure.
	Phases []SlowPhase `json:"phases"`
	// Failed is set where a phase passed the level for a failure, which makes the result a regression too.
	Failed bool `json:"failed"`
}

// SlowPhase is a phase that took longer than in the baseline.
type SlowPhase struct {
	Phase      string  `json:"phase"`
	PreviousMs float64 `json:"previous_ms"`
	DurationMs float64 `json:"duration_ms"`
}

func (s Slowdown) String() string { return fmt.Sprintf("%s is slower: %s", s.Cell, s.describe()) }

func (s Slowdown) describe() string {
	against := func(is, was float64) string { return view.Duration(is) + ", against " + view.Duration(was) }
	if len(s.Phases) == 0 {
		return against(s.DurationMs, s.PreviousMs)
	}
	var parts []string
	for _, phase := range s.Phases {
		parts = append(parts, phase.Phase+" took "+against(phase.DurationMs, phase.PreviousMs))
	}
	return strings.Join(parts, "; ")
}

// limit returns the longest time that is within a rise. It is +Inf for a level that is off.
func limit(was float64, rise compare.Rise, tolerance compare.Tolerance) float64 {
	if math.IsInf(float64(rise), 1) {
		return math.Inf(1)
	}
	return was + max(was*float64(rise), result.Ms(max(leastSlowdown, tolerance.Floor)))
}

// slowdown compares two compatible results, and returns nil unless the later is slower.
// Invocations are compared only if they made as many calls.
func (r *Result) slowdown(before *Result, tolerance compare.Tolerance) *Slowdown {
	if before == nil || r.Status != Compatible || before.Status != Compatible {
		return nil
	}
	s, earlier := &Slowdown{Cell: r.Cell, Phases: []SlowPhase{}}, before.Phases.InOrder()
	for i, phase := range r.Phases.InOrder() {
		if PhaseNames[i] == "invocation" && r.Calls != before.Calls {
			continue
		}
		was, is := earlier[i].DurationMs, phase.DurationMs
		failed := is > limit(was, tolerance.Fail, tolerance)
		if failed || is > limit(was, tolerance.Warn, tolerance) {
			s.Phases = append(s.Phases, SlowPhase{PhaseNames[i], was, is})
		}
		s.PreviousMs, s.DurationMs, s.Failed = s.PreviousMs+was, s.DurationMs+is, s.Failed || failed
	}
	if len(s.Phases) == 0 && s.DurationMs <= limit(s.PreviousMs, tolerance.Warn, tolerance) {
		return nil
	}
	return s
}

// Limits returns a function for compat.Options, which gives the time past which each phase of a cell would be a regression.
func Limits(baseline *result.Run, tolerance compare.Tolerance) func(compat.Cell) map[string]float64 {
	earlier := Draw(baseline, nil)
	return func(cell compat.Cell) map[string]float64 {
		before, limits := earlier.counterpart(&Result{Cell: cell}), map[string]float64{}
		if before == nil || before.Status != Compatible {
			return nil
		}
		for i, phase := range before.Phases.InOrder() {
			if most := limit(phase.DurationMs, tolerance.Fail, tolerance); phase.Status == result.Passed && !math.IsInf(most, 1) {
				limits[PhaseNames[i]] = most
			}
		}
		return limits
	}
}
