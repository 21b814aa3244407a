package load

import (
	"encoding/binary"
	"time"

	"mcpe2e/engine/result"
)

// Interval is a snapshot as it travels from a worker. It holds histograms, never percentiles,
// so that merged intervals give what one process would have measured.
type Interval struct {
	From, To, Saturated                time.Duration
	Calls, Iterations, Errors, Dropped int64
	PeakVUs                            int
	Latency                            packedTiming
	Effort                             packedEffort
	AllCalls, Connects                 packedTally
	// Scopes holds the groups, tools, steps, stages and first events.
	Scopes   [5]map[string]packedTally
	Kept     keptCalls
	Warnings []result.Warning `json:",omitempty"`
	// Server is what the processes that the worker started took.
	Server *packedUsage `json:",omitempty"`
	// Proven says of each group whether it has succeeded so far, in the warm-up or after.
	Proven []bool
	// Scenario is the Plan's. Finished marks an empty interval that follows a scenario's last.
	Scenario int  `json:",omitempty"`
	Finished bool `json:",omitempty"`
	// Turnarounds is set in a probe of a capacity search.
	Turnarounds *Turnarounds `json:",omitempty"`
	// Every holds calls for Hooks.Calls. An Interval that has some holds nothing else but its Scenario.
	Every []result.LoadCall `json:",omitempty"`
}

// MaskMessages masks failures, warnings and calls. Names stay, since figures are merged and judged by them.
func (i *Interval) MaskMessages(masker *result.Masker) {
	i.Warnings, i.Kept, i.Every = result.MaskAll(masker, i.Warnings), result.MaskAll(masker, i.Kept), result.MaskAll(masker, i.Every)
	for _, scopes := range i.Scopes {
		for name, t := range scopes {
			t.Samples = result.MaskAll(masker, t.Samples)
			scopes[name] = t
		}
	}
}

type packedEffort struct {
	Completed, Measured, Starved, Late, Exhausted int64
	Busy, BackedOff                               float64
}

type packedUsage struct {
	CPU    time.Duration
	Memory int64
}

type packedTally struct {
	Count, Expected, InHold int64
	Tolerated               int64                 `json:",omitempty"`
	Charted                 toolPoint             `json:",omitzero"`
	ByKind                  map[result.Kind]int64 `json:",omitempty"`
	Answered, Failed        packedTiming          `json:",omitzero"`
	Samples                 []*result.Failure     `json:",omitempty"`
}

type packedTiming struct {
	Sum             float64
	Least, Greatest time.Duration
	// Bars holds pairs of varints: the microseconds since the bar before, and a count.
	Bars []byte
}

func (t *timing) pack() packedTiming {
	packed := packedTiming{Sum: t.sum, Least: t.least, Greatest: t.greatest}
	var before int64
	for _, b := range t.bars() {
		at := min(b.at, longestTimed).Microseconds()
		packed.Bars = binary.AppendVarint(binary.AppendVarint(packed.Bars, at-before), b.count)
		before = at
	}
	return packed
}

func (t *timing) absorb(packed packedTiming, digits int) {
	var at, total int64
	for bars := packed.Bars; len(bars) > 0; {
		gap, gapLength := binary.Varint(bars)
		count, countLength := binary.Varint(bars[max(gapLength, 0):])
		if gapLength <= 0 || countLength <= 0 {
			break
		}
		at, total, bars = at+gap, total+count, bars[gapLength+countLength:]
		t.prepare(digits)
		_ = t.histogram.RecordValues(at, count) // It refuses only values out of range.
	}
	if total > 0 {
		t.widen(total, packed.Sum, packed.Least, packed.Greatest)
	}
}

func (t *tally) pack() packedTally {
	packed := packedTally{Count: t.count, Expected: t.expected, InHold: t.inHold, Answered: t.answered.pack(), Failed: t.failed.pack()}
	packed.Tolerated, packed.Charted = t.tolerated, t.charted.pack()
	if len(t.byKind) > 0 {
		packed.ByKind = map[result.Kind]int64{}
	}
	for kind, count := range t.byKind {
		packed.ByKind[kind], packed.Samples = count, append(packed.Samples, t.samples[kind]...)
	}
	return packed
}

func (t *tally) absorb(packed packedTally) {
	t.count, t.expected, t.inHold = t.count+packed.Count, t.expected+packed.Expected, t.inHold+packed.InHold
	for kind, count := range packed.ByKind {
		t.addErrors(kind, count)
	}
	for _, failure := range packed.Samples {
		t.keepSample(failure)
	}
	t.tolerated += packed.Tolerated
	t.charted.absorb(packed.Charted)
	t.answered.absorb(packed.Answered, fineDigits)
	t.failed.absorb(packed.Failed, coarseDigits)
}

// pack gives a copy that outlasts the snapshot.
func (s *snapshot) pack(server usage) *Interval {
	all, spent := s.traffic, s.effort
	packed := &Interval{
		From: s.from, To: s.to, Saturated: s.saturated, PeakVUs: s.peakVUs, Warnings: s.warnings, Kept: s.kept,
		Calls: all.calls, Iterations: all.iterations, Errors: all.errors, Dropped: all.dropped,
		Latency: s.latency.pack(), AllCalls: s.calls.pack(), Connects: s.connects.pack(),
		Effort: packedEffort{spent.completed, spent.measured, spent.starved, spent.late, spent.exhausted, spent.busy, spent.backedOff},
	}
	for i, scopes := range s.named() {
		packed.Scopes[i] = map[string]packedTally{}
		for name, t := range scopes {
			packed.Scopes[i][name] = t.pack()
		}
	}
	if server.known {
		packed.Server = &packedUsage{server.cpu, server.memory}
	}
	return packed
}

func (i *Interval) traffic() traffic {
	return traffic{calls: i.Calls, iterations: i.Iterations, errors: i.Errors, dropped: i.Dropped}
}

// absorb adds what a worker counted. The span and the users are for the caller to set.
func (s *snapshot) absorb(packed *Interval) {
	spent := packed.Effort
	s.traffic.merge(packed.traffic())
	s.effort.merge(effort{
		completed: spent.Completed, measured: spent.Measured, starved: spent.Starved, late: spent.Late,
		exhausted: spent.Exhausted, busy: spent.Busy, backedOff: spent.BackedOff,
	})
	s.saturated = max(s.saturated, packed.Saturated)
	s.latency.absorb(packed.Latency, coarseDigits)
	s.calls.absorb(packed.AllCalls)
	s.connects.absorb(packed.Connects)
	for i, scopes := range packed.Scopes {
		for name, t := range scopes {
			s.named()[i].of(name).absorb(t)
		}
	}
	s.warnings = addWarnings(s.warnings, packed.Warnings...)
	s.kept.merge(packed.Kept)
}
