package load

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"mcpe2e/engine/result"
)

// lateStart is the delay, of the generator's own making, from which a start counts as late.
const lateStart = 20 * time.Millisecond

// longThink is the pause beside which a few switches of goroutine cost nothing.
const longThink = 100 * time.Millisecond

// defaultRetryAfter is how long a user backs off from a server that limits its rate and names no pause.
const defaultRetryAfter = time.Second

// actor drives one virtual user, for either executor.
type actor struct {
	run    *run
	vu     int
	random *rand.Rand
	alarm  alarm
	it     Iteration
	// wake is called at wakeAt, while the user is among the sleepers. It must not block.
	wake   func()
	wakeAt time.Duration

	// These are set between enter and leave. user is made for the first iteration.
	ctx    context.Context
	cancel context.CancelCauseFunc
	user   User
}

// start is a turn to run an iteration.
type start struct {
	turn int64
	// due is when it should begin. ready is when it could, which is later where no user was free.
	due, ready time.Duration
}

func (a *actor) init(r *run, vu int) {
	a.run, a.vu, a.random = r, vu, rand.New(rand.NewPCG(uint64(r.plan.Seed), uint64(vu)))
	a.it.run, a.it.vu, a.it.shard, a.it.finished = r, vu, r.recorder.shardOf(r.plan.Share.Nth(vu)), true
}

func (a *actor) enter() { a.ctx, a.cancel = context.WithCancelCause(a.run.ctx) }

func (a *actor) leave() {
	if a.user != nil {
		a.run.closing <- struct{}{}
		a.user.Close()
		<-a.run.closing
	}
	if a.cancel != nil {
		a.cancel(nil)
	}
	a.user = nil
}

func (r *run) cutOff() *result.Failure {
	return result.Failf(result.KindTimeout, "still running %v after its time was up, and cut off by graceful_stop", *r.plan.GracefulStop)
}

// iterate runs and records one iteration. It gives the think time to follow, and the kind of its failure.
func (a *actor) iterate(s start) (think time.Duration, failed result.Kind) {
	r, it := a.run, &a.it
	it.Group = r.mix.groupOf(r.plan.Share.FirstTurn + s.turn)
	var failure *result.Failure
	if it.Row, failure = r.rows.deal(it.Group, a.vu, a.random); failure != nil {
		r.halt(failure)
		return 0, failure.Kind
	}
	if a.user == nil {
		a.user = r.hooks.NewUser(a.ctx, a.vu)
	}
	began := r.now()
	if r.plan.Rate == 0 {
		s.due = began // Fixed users have no schedule to be behind.
	}
	it.begin(a.ctx, s.due, began)
	pause := r.plan.thinkOf(it.Group)
	it.Think = pause.Min
	failure = a.user.Iterate(it)
	it.Finish()
	it.Number++

	cut := failure != nil && a.ctx.Err() != nil
	if cut && r.ctx.Err() != nil {
		return 0, result.KindCancelled
	}
	if cut && isFatal(failure.Kind) {
		failure = result.Stopped(a.ctx)
	}
	it.end(failure)
	think = pause.Min + time.Duration(a.random.Int64N(int64(pause.Max-pause.Min)+1))
	if failure != nil && failure.Kind == result.KindRateLimited && r.plan.BackOff {
		think = max(think, min(cmp.Or(max(failure.RetryAfter, 0), defaultRetryAfter), LongestLoad))
	}
	if r.turnarounds != nil {
		took := r.now() - s.due
		if !r.plan.Reconnects { // Handshakes would slow the start of a probe alone, and so hide a growing queue.
			took -= it.whole.connecting
		}
		r.turnarounds.add(r.hold, s.due, took)
	}

	spent := effort{
		late:      oneIf(began-s.ready > lateStart),
		starved:   oneIf(s.ready-s.due > timerGrain),
		exhausted: oneIf(isExhaustion(failure)),
	}
	if s.due >= r.plan.Warmup {
		spent.measured, spent.completed, spent.busy = 1, oneIf(!cut), (r.now() - began + think).Seconds()
	}
	it.shard.account(spent)
	if failure == nil {
		r.records[it.Group].succeed()
		return think, ""
	}
	if isFatal(failure.Kind) && !r.records[it.Group].mayBlameAnswer(failure) {
		r.halt(failure)
	}
	return think, failure.Kind
}

// isFatal says whether a kind of failure points away from the server, so that a load which ends in it means nothing.
func isFatal(kind result.Kind) bool {
	return kind == result.KindScript || kind.Status() == result.Errored
}

// isExhaustion says whether this machine had no file or port left for a connection.
func isExhaustion(failure *result.Failure) bool {
	return failure != nil && failure.Kind == result.KindConnect &&
		(strings.Contains(failure.Message, "too many open files") || strings.Contains(failure.Message, "assign requested address"))
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
