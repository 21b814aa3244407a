package load

import (
	"slices"
	"time"

	"mcpe2e/engine/result"
)

const (
	samplesPerKind = 3
	mostWarnings   = 20
)

// tally is what was measured of one scope. Of the warm-up it holds only the failures, without their times.
type tally struct {
	count, errors, expected, tolerated int64
	// inHold counts what ended during the hold.
	inHold int64
	byKind map[result.Kind]int64
	// answered times answered work and timeouts; failed times the other errors.
	answered, failed timing
	// samples keeps, for a group, the first few failures of each kind that differ.
	samples map[result.Kind][]*result.Failure
	// charted is set for a tool, and only in the snapshot of one interval.
	charted toolTraffic
}

func (t *tally) add(s *sample) {
	if s.inHold {
		t.inHold++
	}
	isError := s.kind != "" && !s.expected
	if isError {
		t.addErrors(s.kind, 1)
	} else if s.warmup {
		return
	}
	t.count++
	t.expected += s.expectedErrors
	t.tolerated += oneIf(s.tolerated)
	switch {
	case s.warmup:
	case s.kind == "" || s.kind == result.KindTimeout:
		t.answered.add(s.took, 1, fineDigits)
	default:
		t.failed.add(s.took, 1, coarseDigits)
	}
}

func (t *tally) addErrors(kind result.Kind, count int64) {
	if t.byKind == nil {
		t.byKind = map[result.Kind]int64{}
	}
	t.byKind[kind] += count
	t.errors += count
}

func (t *tally) keepSample(failure *result.Failure) {
	kept := t.samples[failure.Kind]
	same := func(other *result.Failure) bool {
		return other.Message == failure.Message && other.Position == failure.Position
	}
	if len(kept) == samplesPerKind || slices.ContainsFunc(kept, same) {
		return
	}
	if t.samples == nil {
		t.samples = map[result.Kind][]*result.Failure{}
	}
	t.samples[failure.Kind] = append(kept, failure)
}

// mergeErrors takes over other's count and errors, and none of its times.
func (t *tally) mergeErrors(other *tally) {
	t.count += other.count
	for kind, count := range other.byKind {
		t.addErrors(kind, count)
	}
	for _, failures := range other.samples {
		for _, failure := range failures {
			t.keepSample(failure)
		}
	}
}

func (t *tally) merge(other *tally) {
	t.mergeErrors(other)
	t.expected += other.expected
	t.tolerated += other.tolerated
	t.inHold += other.inHold
	t.answered.merge(&other.answered)
	t.failed.merge(&other.failed)
}

func (t *tally) reset() {
	t.answered.reset()
	t.failed.reset()
	t.charted.latency.reset()
	clear(t.byKind)
	clear(t.samples)
	*t = tally{answered: t.answered, failed: t.failed, byKind: t.byKind, samples: t.samples, charted: toolTraffic{latency: t.charted.latency}}
}

// tallies holds a tally for each name.
type tallies map[string]*tally

func (ts tallies) of(name string) *tally {
	t := ts[name]
	if t == nil {
		t = &tally{}
		ts[name] = t
	}
	return t
}

// traffic counts all that happened, warm-up included.
type traffic struct {
	calls, iterations, errors, dropped int64
}

func (t *traffic) merge(other traffic) {
	t.calls += other.calls
	t.iterations += other.iterations
	t.errors += other.errors
	t.dropped += other.dropped
}

// effort says how the generator and its users fared.
type effort struct {
	// completed counts the iterations after the warm-up that ran to their own end.
	completed int64
	// busy is how long those after the warm-up, which number measured, kept a user, thinking included.
	busy     float64
	measured int64
	// starved counts the starts that had to wait for a user, and late those that the generator delayed.
	starved, late int64
	// exhausted counts the connections that failed for want of files or ports on this machine.
	exhausted int64
	// backedOff is how many seconds users held back from a dead server.
	backedOff float64
}

func (e *effort) merge(other effort) {
	e.completed += other.completed
	e.busy += other.busy
	e.measured += other.measured
	e.starved += other.starved
	e.late += other.late
	e.exhausted += other.exhausted
	e.backedOff += other.backedOff
}

// meanBusy is how many seconds an iteration keeps a user.
func (e *effort) meanBusy() float64 { return e.busy / float64(max(e.measured, 1)) }

// snapshot is what was measured over a span. Merging snapshots gives what one recorder would have seen.
type snapshot struct {
	span
	traffic traffic
	// latency times every call of the traffic that was answered or timed out.
	latency timing
	effort  effort
	peakVUs int
	// saturated is for how much of the span the generator had no CPU to spare.
	saturated time.Duration

	calls, connects      tally
	groups, tools, steps tallies
	// firstEvents times each tool's calls up to their first progress notification, or else their reply.
	firstEvents tallies
	// stages holds the tallies of a stageRecorder.
	stages   tallies
	warnings []result.Warning
	kept     keptCalls
	// every holds all the calls of one interval under Plan.EveryCall, and everySize their bytes.
	every     []result.LoadCall
	everySize int
}

func newSnapshot() *snapshot {
	return &snapshot{groups: tallies{}, tools: tallies{}, steps: tallies{}, stages: tallies{}, firstEvents: tallies{}}
}

func (s *snapshot) named() [5]tallies {
	return [...]tallies{s.groups, s.tools, s.steps, s.stages, s.firstEvents}
}

func (s *snapshot) merge(other *snapshot) {
	s.span = span{min(s.from, other.from), max(s.to, other.to)}
	s.traffic.merge(other.traffic)
	s.latency.merge(&other.latency)
	s.effort.merge(other.effort)
	s.peakVUs = max(s.peakVUs, other.peakVUs)
	s.saturated += other.saturated
	s.calls.merge(&other.calls)
	s.connects.merge(&other.connects)
	for i, scopes := range other.named() {
		for name, t := range scopes {
			s.named()[i].of(name).merge(t)
		}
	}
	s.warnings = addWarnings(s.warnings, other.warnings...)
	s.kept.merge(other.kept)
}

// reset empties the snapshot, and keeps its memory.
func (s *snapshot) reset() {
	s.latency.reset()
	s.calls.reset()
	s.connects.reset()
	for _, scopes := range s.named() {
		for _, t := range scopes {
			t.reset()
		}
	}
	*s = snapshot{latency: s.latency, calls: s.calls, connects: s.connects, groups: s.groups, tools: s.tools, steps: s.steps, stages: s.stages, firstEvents: s.firstEvents}
}

func addWarnings(kept []result.Warning, more ...result.Warning) []result.Warning {
	for _, warning := range more {
		if len(kept) < mostWarnings && !slices.Contains(kept, warning) {
			kept = append(kept, warning)
		}
	}
	return kept
}
