package load

import (
	"cmp"
	"slices"
	"time"

	"mcpe2e/engine/result"
)

const (
	mostSlowest = 10
	mostFailed  = 50
	// longestSampled is the most bytes kept of a call's arguments, and of its error.
	longestSampled = 1 << 10
	// MostUnwritten bounds the bytes of the calls that wait to be written, so that a slow disk neither holds up a load nor fills the memory.
	MostUnwritten = 64 << 20
	// mostPerMessage keeps a worker's message of calls under NATS's default limit of 1 MB, even if every byte is escaped.
	mostPerMessage = 128 << 10
)

// Call is a call of a tool, or another request, that has just ended.
type Call struct {
	Tool string
	Took time.Duration
	// Kind and Message are "" where it succeeded.
	Kind    result.Kind
	Message string
	// Expected marks an error that does not fail the iteration. Tolerated adds that the script had not asked for it.
	Expected, Tolerated bool
	// Arguments are copied if they are kept.
	Arguments []byte
	TraceID   string
	// FirstProgress is how long the first progress notification took, or 0 if none came.
	FirstProgress time.Duration
}

// keptCalls are the calls that a report shows one by one.
type keptCalls struct {
	// Slowest has the slowest first. Failed has one for each tool and kind of error.
	Slowest, Failed []result.LoadCall `json:",omitempty"`
}

func (k *keptCalls) addSlow(call result.LoadCall) {
	at := slices.IndexFunc(k.Slowest, func(other result.LoadCall) bool { return other.DurationMs < call.DurationMs })
	if at < 0 {
		at = len(k.Slowest)
	}
	if at < mostSlowest {
		k.Slowest = slices.Insert(k.Slowest[:min(len(k.Slowest), mostSlowest-1)], at, call)
	}
}

// addFailed prefers a call that has a trace id.
func (k *keptCalls) addFailed(call result.LoadCall) {
	at := slices.IndexFunc(k.Failed, func(other result.LoadCall) bool {
		return other.Tool == call.Tool && other.Kind == call.Kind && other.Tolerated == call.Tolerated
	})
	switch {
	case at < 0 && len(k.Failed) < mostFailed:
		k.Failed = append(k.Failed, call)
	case at >= 0 && k.Failed[at].TraceID == "" && call.TraceID != "":
		k.Failed[at] = call
	}
}

func (k *keptCalls) merge(other keptCalls) {
	for _, call := range other.Slowest {
		k.addSlow(call)
	}
	for _, call := range other.Failed {
		k.addFailed(call)
	}
}

func (k *keptCalls) failedInOrder() []result.LoadCall {
	return slices.SortedStableFunc(slices.Values(k.Failed), func(a, b result.LoadCall) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Kind, b.Kind))
	})
}

// callPicker decides which of a shard's calls are worth a copy, so that the others cost two comparisons.
type callPicker struct {
	// slowest holds the longest times so far, shortest first.
	slowest [mostSlowest]time.Duration
	failed  []failedCall

	// kept and every hold what was picked since the shard's last flush.
	kept  keptCalls
	every []result.LoadCall
}

// failedCall is what tells one sample of an error from another.
type failedCall struct {
	tool              string
	kind              result.Kind
	tolerated, traced bool
}

func (p *callPicker) isAmongSlowest(took time.Duration) bool {
	if took <= p.slowest[0] {
		return false
	}
	p.slowest[0] = took
	slices.Sort(p.slowest[:])
	return true
}

func (p *callPicker) isNewError(call *Call) bool {
	if call.Kind == "" || call.Expected && !call.Tolerated || len(p.failed) == 2*mostFailed {
		return false
	}
	failed := failedCall{call.Tool, call.Kind, call.Tolerated, call.TraceID != ""}
	if slices.Contains(p.failed, failed) {
		return false
	}
	p.failed = append(p.failed, failed)
	return true
}

// recordCall is record for a call of the iteration, whose lock is held.
func (s *shard) recordCall(measured sample, call *Call, it *Iteration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &s.picker
	slow, failed, every := !measured.warmup && p.isAmongSlowest(measured.took), p.isNewError(call), it.run.plan.EveryCall
	if slow || failed || every {
		kept := it.describe(&measured, call)
		if slow {
			p.kept.addSlow(kept)
		}
		if failed {
			p.kept.addFailed(kept)
		}
		if every {
			p.every = append(p.every, kept)
		}
	}
	s.add(measured)
}

func (it *Iteration) describe(measured *sample, call *Call) result.LoadCall {
	return result.LoadCall{
		Time: it.run.began.Add(measured.from + measured.waited).UTC(), Warmup: measured.warmup,
		Tool: result.Shorten(call.Tool, longestName), Group: it.run.plan.Groups[it.Group].Name, Step: result.Shorten(it.stepName, longestName),
		VU: it.vu, Iteration: it.Number, DurationMs: milliseconds(measured.took), WaitMs: milliseconds(measured.waited),
		Kind: call.Kind, Message: result.Shorten(call.Message, longestSampled), Expected: measured.expected, Tolerated: measured.tolerated,
		Arguments: result.Shorten(call.Arguments, longestSampled), TraceID: call.TraceID,
	}
}

// flush moves what was picked into a snapshot.
func (p *callPicker) flush(into *snapshot) {
	into.kept.merge(p.kept)
	for _, call := range p.every {
		if into.everySize += sizeOf(call); into.everySize > MostUnwritten {
			into.warnings = addWarnings(into.warnings, CallsLeftOut())
			break
		}
		into.every = append(into.every, call)
	}
	p.kept.Slowest, p.kept.Failed, p.every = p.kept.Slowest[:0], p.kept.Failed[:0], p.every[:0]
}

// CallsLeftOut returns the warning for calls past MostUnwritten.
func CallsLeftOut() result.Warning {
	return loadWarning("--samples lacks some calls, because they came faster than they could be written")
}

// sizeOf estimates the bytes that a call takes, in memory or as JSON.
func sizeOf(call result.LoadCall) int {
	const fixed = 200
	return fixed + len(call.Tool) + len(call.Group) + len(call.Step) + len(call.Message) + len(call.Arguments)
}

// passOnCalls hands a snapshot's calls to Hooks.Calls or, on a worker, sends them in messages of a bounded size.
func (r *run) passOnCalls(calls []result.LoadCall) {
	if r.hooks.Send == nil && len(calls) > 0 {
		r.hooks.Calls(r.plan.Name, calls)
		return
	}
	for len(calls) > 0 {
		count := 0
		for size := 0; count < len(calls) && size < mostPerMessage; count++ {
			size += sizeOf(calls[count])
		}
		r.hooks.Send(&Interval{Scenario: r.plan.Scenario, Every: calls[:count]})
		calls = calls[count:]
	}
}
