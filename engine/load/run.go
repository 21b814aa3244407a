package load

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/result"
)

const mostClosingAtOnce = 256

// User is one virtual user. One goroutine at a time calls its methods.
type User interface {
	// Iterate runs one iteration. It must return soon after the user's context ends.
	Iterate(it *Iteration) *result.Failure
	// Close is called once, while other users close too.
	Close()
}

// Hooks connect a load to its caller. Only NewUser, or Fleet, is required.
type Hooks struct {
	// NewUser makes user vu, from 1. ctx lasts until Close has returned, unless the load is stopped, or the
	// graceful stop runs out: then its cause is a *result.Failure of kind timeout.
	// A user that stages send away is closed, and is made anew if they bring it back.
	NewUser func(ctx context.Context, vu int) User
	// Progress is called about once a second, and at the end, on the goroutine that called Run.
	Progress func(result.LoadProgress)
	// ServerUsage gives the CPU time so far, and the memory now, of the server's processes. If none is alive,
	// ok is false, and the interval that ends there is left out of the server's figures.
	ServerUsage func() (cpu time.Duration, rssBytes int64, ok bool)
	// Opened are the times of the sessions that were set up before the load, for its users to share.
	Opened []time.Duration
	// Fleet, where set, runs the load in place of NewUser's users.
	Fleet Fleet
	// Send is given each interval on a worker.
	Send func(*Interval)
	// Calls is required under Plan.EveryCall, except on a worker. It is called on the goroutine that called Run,
	// with calls in no strict order, and must not keep the slice.
	Calls func(load string, calls []result.LoadCall)
	// MaskName gives the name that a tool or step is counted under, unless a rule names it.
	MaskName func(string) string

	// stopping, where set, is told at once why a scenario is ending early.
	stopping func(*result.Failure)
	// ownCPU stands in for processCPU under a clock that is not the real one.
	ownCPU func() time.Duration
}

// run is one load under way.
type run struct {
	plan     Plan
	hooks    Hooks
	hold     span
	mix      *mix
	rows     *rowDealer
	recorder *recorder
	standIns standIns
	sleepers sleepers
	// turnarounds is nil unless the load is a probe.
	turnarounds *turnaroundRecorder
	began       time.Time

	// ctx ends when the load is interrupted or halted.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// halted is the first reason that the load had to stop itself.
	halted atomic.Pointer[result.Failure]

	// records has one for each group.
	records []trackRecord

	turns  atomic.Int64
	active gauge
	// working counts who may yet run an iteration, and ended closes when none may.
	working sync.WaitGroup
	ended   chan struct{}
	// leaving counts the users that are being closed, and closing bounds them.
	leaving sync.WaitGroup
	closing chan struct{}

	mu sync.Mutex
	// staying holds the users that are closed once the load has ended.
	staying []*actor
}

// Run runs a resolved plan, and returns once every user is closed. When ctx ends it stops at once, and still reports.
func Run(ctx context.Context, plan Plan, hooks Hooks) *Outcome {
	return runWithRows(ctx, plan, hooks, newRowDealer(plan))
}

func runWithRows(ctx context.Context, plan Plan, hooks Hooks, rows *rowDealer) *Outcome {
	if hooks.Fleet != nil {
		return coordinate(ctx, plan, hooks, rows)
	}
	r := &run{
		plan: plan, hooks: hooks, hold: plan.hold(), mix: newMix(plan.shares()), rows: rows, records: make([]trackRecord, len(plan.Groups)),
		recorder: newRecorder(plan.Rules), ended: make(chan struct{}), closing: make(chan struct{}, mostClosingAtOnce),
	}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	defer r.cancel(nil)
	r.standIns.waiting, r.sleepers.earlier = make(chan func()), make(chan struct{}, 1)
	if plan.Probe {
		r.turnarounds = new(turnaroundRecorder)
	}
	r.recorder.maskName, r.recorder.stages = hooks.MaskName, newStageRecorder(plan)
	for _, took := range hooks.Opened {
		r.recorder.shardOf(0).record(sample{subject: aConnect, took: took})
	}
	monitor := newMonitor(r)
	r.began = time.Now()
	if plan.Rate > 0 {
		r.startArrivals()
	} else {
		r.startUsers()
	}
	go func() {
		r.working.Wait()
		close(r.standIns.waiting)
		r.sleepUntil(plan.length())
		close(r.ended)
	}()
	judge := monitor.watch()
	stop := r.halted.Load()
	if plan.Share.Count == 0 { // a group that failed in one share may have succeeded in another
		stop = cmp.Or(stop, judge.brokenScript(r.proven()))
	}
	if ctx.Err() != nil {
		stop = result.Stopped(ctx)
	}
	r.closeUsers()
	return judge.conclude(stop)
}

// closeAtEnd keeps a user's sessions open until the load has ended, since closing them would slow the iterations
// that are still being timed.
func (r *run) closeAtEnd(a *actor) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.staying = append(r.staying, a)
}

func (r *run) closeUsers() {
	var taken atomic.Int64
	for range min(len(r.staying), mostClosingAtOnce) {
		r.leaving.Go(func() {
			for n := taken.Add(1); n <= int64(len(r.staying)); n = taken.Add(1) {
				r.staying[n-1].leave()
			}
		})
	}
	r.leaving.Wait()
}

func (r *run) now() time.Duration { return time.Since(r.began) }

// halt stops the load at once, as a failure.
func (r *run) halt(why *result.Failure) {
	if r.halted.CompareAndSwap(nil, why) && r.hooks.stopping != nil {
		r.hooks.stopping(why)
	}
	r.cancel(result.Failf(result.KindCancelled, "the load was stopped early"))
}

// sleepUntil says whether the time came before the load was stopped.
func (r *run) sleepUntil(at time.Duration) bool {
	var a alarm
	return a.wait(r.ctx, at-r.now(), nil)
}

func (r *run) sample(of subject, name string, took span, kind result.Kind) sample {
	return sample{
		subject: of, name: name, span: took, took: took.to - took.from, kind: kind,
		warmup: max(took.from, 0) < r.plan.Warmup,
		inHold: (took.to > r.hold.from || r.hold.from == 0) && took.to <= r.hold.to,
	}
}

// alarm is a timer for one goroutine to sleep on again and again.
type alarm struct{ timer *time.Timer }

// wait says whether d passed before ctx ended or wake was ready.
func (a *alarm) wait(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	if d <= 0 {
		return ctx.Err() == nil
	}
	if a.timer == nil {
		a.timer = time.NewTimer(d)
	} else {
		a.timer.Reset(d)
	}
	select {
	case <-a.timer.C:
		return true
	case <-ctx.Done():
	case <-wake:
	}
	a.timer.Stop()
	return false
}

// gauge counts the users at work.
type gauge struct{ now, peak atomic.Int64 }

func (g *gauge) add(change int64) {
	now := g.now.Add(change)
	for peak := g.peak.Load(); now > peak && !g.peak.CompareAndSwap(peak, now); {
		peak = g.peak.Load()
	}
}

// takePeak gives the most since it was last called.
func (g *gauge) takePeak() int {
	peak := g.peak.Swap(0)
	g.add(0)
	return int(peak)
}
