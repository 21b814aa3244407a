package load

import (
	"cmp"
	"context"
	"sync"
	"time"

	"mcpe2e/engine/result"
)

// Iteration tells a User what to run, and takes its measurements. One is reused for all of a user's
// iterations. Its methods are safe from several goroutines, and do not allocate.
type Iteration struct {
	// Group indexes Plan.Groups.
	Group int
	// Row indexes the group's own rows if it has any, else the load's. It is -1 for none.
	Row int
	// Number counts this user's iterations, from 0.
	Number int64
	// Think is the least pause that will follow. Before a long one, a User does well to let go of memory.
	Think time.Duration

	run   *run
	vu    int
	shard *shard

	mu sync.Mutex
	// ctx is the user's.
	ctx         context.Context
	whole, step stopwatch
	// stepName is "" before the first step.
	stepName string
	// wait is the start's delay, until the first call has taken it.
	wait        time.Duration
	connectedAt time.Duration
	finished    bool
	finishedAt  time.Duration
	// traceID is that of the latest call.
	traceID string
}

// stopwatch times an iteration or a step.
type stopwatch struct {
	began, connecting time.Duration
	expectedErrors    int64
	tolerated         bool
}

// Call records a call.
func (it *Iteration) Call(call Call) {
	it.mu.Lock()
	defer it.mu.Unlock()
	if it.ignores(call.Kind) {
		return
	}
	now := it.run.now()
	call.Kind = it.blame(call.Kind)
	measured := it.run.sample(aCall, call.Tool, span{now - call.Took - it.wait, now}, call.Kind)
	measured.waited, it.wait, it.traceID = it.wait, 0, call.TraceID
	if call.Expected && call.Kind != "" {
		measured.expected, measured.expectedErrors = true, 1
		it.whole.expectedErrors++
		it.step.expectedErrors++
		if call.Tolerated {
			measured.tolerated, it.whole.tolerated, it.step.tolerated = true, true, true
		}
	}
	it.shard.recordCall(measured, &call, it)
	if it.run.plan.FirstEvents {
		measured.subject, measured.took = aFirstEvent, measured.waited+cmp.Or(call.FirstProgress, call.Took)
		it.shard.record(measured)
	}
}

// Connected records the setting up of a session that has just ended, and takes it out of the iteration's and the step's time.
func (it *Iteration) Connected(took time.Duration, kind result.Kind) {
	it.mu.Lock()
	defer it.mu.Unlock()
	if it.ignores(kind) {
		return
	}
	now := it.run.now()
	it.exclude(took, now)
	connect := it.run.sample(aConnect, "", span{now - took, now}, it.blame(kind))
	// Most sessions are set up in the first moments, so a warm-up would hide them all.
	connect.warmup = false
	it.shard.record(connect)
}

// Exclude takes a wait that has just ended, and was mcpe2e's own doing, out of the iteration's and the step's time.
func (it *Iteration) Exclude(waited time.Duration) {
	it.mu.Lock()
	defer it.mu.Unlock()
	if !it.finished {
		it.exclude(waited, it.run.now())
	}
}

func (it *Iteration) exclude(took, now time.Duration) {
	// Sessions set up side by side must not be taken out twice.
	from := max(now-took, it.connectedAt)
	it.connectedAt = now
	it.whole.connecting += now - from
	it.step.connecting += now - max(from, it.step.began)
}

// Step ends the step before it, and begins one of this name.
func (it *Iteration) Step(name string) {
	it.mu.Lock()
	defer it.mu.Unlock()
	if it.finished {
		return
	}
	now := it.run.now()
	it.endStep(now, "")
	it.stepName, it.step = name, stopwatch{began: now}
}

// Finish stops the clock. What follows is not measured, but a failure that Iterate returns still counts.
func (it *Iteration) Finish() {
	it.mu.Lock()
	defer it.mu.Unlock()
	if !it.finished {
		it.finished, it.finishedAt = true, it.run.now()
	}
}

// Warn adds a warning to the load's report, unless it is there already or the report has many.
func (it *Iteration) Warn(warning result.Warning) { it.shard.warn(warning) }

// ignores says whether an outcome goes unrecorded. What fails once the load was halted is not the server's doing.
func (it *Iteration) ignores(kind result.Kind) bool {
	return it.finished || kind != "" && it.run.ctx.Err() != nil
}

// blame makes a timeout of work that the graceful stop cut off.
func (it *Iteration) blame(kind result.Kind) result.Kind {
	if kind == result.KindCancelled && it.ctx.Err() != nil {
		return result.KindTimeout
	}
	return kind
}

func (it *Iteration) begin(ctx context.Context, due, now time.Duration) {
	it.mu.Lock()
	defer it.mu.Unlock()
	it.ctx, it.whole, it.stepName, it.finished = ctx, stopwatch{began: due}, "", false
	it.wait, it.connectedAt, it.traceID = now-due, now, ""
}

func (it *Iteration) end(failure *result.Failure) {
	it.mu.Lock()
	defer it.mu.Unlock()
	var kind result.Kind
	if failure != nil {
		kind = failure.Kind
	}
	it.endStep(it.finishedAt, kind)
	whole := it.read(it.whole, anIteration, it.run.plan.Groups[it.Group].Name, it.finishedAt, kind)
	whole.failure = it.traced(failure)
	it.shard.record(whole)
}

// traced adds the latest call's trace id to a failure that concerns a call.
func (it *Iteration) traced(failure *result.Failure) *result.Failure {
	if failure == nil || failure.Call == nil || failure.Call.TraceID != "" || it.traceID == "" {
		return failure
	}
	traced, call := *failure, *failure.Call
	traced.Call, call.TraceID = &call, it.traceID
	return &traced
}

func (it *Iteration) endStep(now time.Duration, kind result.Kind) {
	if it.stepName != "" {
		it.shard.record(it.read(it.step, aStep, it.stepName, now, kind))
	}
}

func (it *Iteration) read(watch stopwatch, of subject, name string, now time.Duration, kind result.Kind) sample {
	s := it.run.sample(of, name, span{watch.began, now}, kind)
	s.took -= watch.connecting
	s.expectedErrors, s.tolerated = watch.expectedErrors, watch.tolerated
	return s
}
