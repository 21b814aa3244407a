package load

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// timerGrain is how late a timer wakes on an idle machine. That much is not charged to the server.
	timerGrain = time.Millisecond
	// longestOverrun is how long after the end a dispatcher that is itself behind still hands starts to free users.
	longestOverrun = time.Second
)

// dispatcher is the executor for a fixed rate. Starts wait in the schedule itself, so a backlog takes no memory.
type dispatcher struct {
	*run
	alarm alarm
	// all holds the users made so far. One is made only when none is idle.
	all []*runner
	// over closes when there will be no more starts.
	over chan struct{}

	mu sync.Mutex
	// idle is a stack, so that a light load keeps to few sessions.
	idle  []*runner
	freed chan struct{}
}

// runner is a user that takes its starts from the dispatcher.
type runner struct {
	*actor
	starts chan start
	busy   atomic.Bool
}

func (r *run) startArrivals() {
	d := &dispatcher{run: r, freed: make(chan struct{}, 1), over: make(chan struct{})}
	r.working.Add(1)
	r.users.Go(func() {
		d.dispatch()
		close(d.over)
		for _, user := range d.all {
			close(user.starts)
		}
		r.working.Done()
		var a alarm
		if a.wait(r.ctx, max(r.plan.length()-r.now(), 0)+max(*r.plan.GracefulStop, 1), r.ended) {
			d.cutOffBusy()
		}
	})
}

// cutOffBusy spares idle users, who can then close their sessions in good order.
func (d *dispatcher) cutOffBusy() {
	for _, user := range d.all {
		if user.busy.Load() {
			user.cancel(d.cutOff())
		}
	}
}

func (d *dispatcher) dispatch() {
	share := d.plan.Share
	schedule, starts := d.plan.profile(), share.startsOf(d.plan.starts(), d.plan.VUs)
	// A load by iterations has no end but theirs, so its starts are dropped only by their timeout.
	end := schedule.length()
	// woke is when the dispatcher last woke for a start, overslept how late that was,
	// and unblocked when it last got a user after waiting for one.
	var woke, overslept, unblocked time.Duration
	var turn int64
	for n := range starts {
		due := schedule.startOf(share.start(n, d.plan.VUs))
		if wait := due - d.now(); wait > 0 {
			d.alarm.wait(d.ctx, wait, nil)
			woke = d.now()
			overslept = woke - due
		}
		// The generator's own lateness must not cost the last starts their chance.
		lastChance := end + overslept
		var user *runner
		if now := d.now(); now <= due+d.plan.StartTimeout && now < lastChance+longestOverrun {
			if user = d.freeUser(); user == nil {
				user = d.awaitUser(min(due+d.plan.StartTimeout, lastChance))
				unblocked = d.now()
			}
		}
		switch {
		case d.ctx.Err() != nil:
			return
		case user != nil:
			user.busy.Store(true)
			user.starts <- start{turn: turn, due: max(due, min(woke, due+timerGrain)), ready: max(due, unblocked)}
			turn++
		case d.now() >= lastChance:
			d.recorder.drop(starts - n)
			return
		default:
			d.recorder.drop(1)
		}
	}
}

// freeUser gives an idle or a new user, or nil where all are busy.
func (d *dispatcher) freeUser() (user *runner) {
	d.mu.Lock()
	if last := len(d.idle) - 1; last >= 0 {
		user, d.idle = d.idle[last], d.idle[:last]
	}
	d.mu.Unlock()
	if user == nil && len(d.all) < d.plan.Share.Of(d.plan.VUs) {
		made := &runner{actor: d.newActor(d.plan.Share.VU(len(d.all))), starts: make(chan start, 1)}
		made.enter()
		d.all = append(d.all, made)
		d.working.Add(1)
		d.users.Go(func() { d.serve(made) })
		return made
	}
	return user
}

func (d *dispatcher) awaitUser(deadline time.Duration) *runner {
	for !d.alarm.wait(d.ctx, deadline-d.now(), d.freed) && d.ctx.Err() == nil {
		if user := d.freeUser(); user != nil {
			return user
		}
	}
	return nil
}

func (d *dispatcher) serve(user *runner) {
	for s := range user.starts {
		d.active.add(1)
		think, _ := user.iterate(s)
		user.busy.Store(false)
		user.alarm.wait(user.ctx, think, d.over)
		d.active.add(-1)

		d.mu.Lock()
		d.idle = append(d.idle, user)
		wasEmpty := len(d.idle) == 1
		d.mu.Unlock()
		if wasEmpty {
			select {
			case d.freed <- struct{}{}:
			default:
			}
		}
	}
	d.working.Done()
	<-d.ended
	user.leave()
}
