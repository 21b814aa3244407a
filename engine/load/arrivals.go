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
	// all holds the users made so far.
	all []*runner
	// over closes when there will be no more starts.
	over chan struct{}

	mu sync.Mutex
	// idle holds the users in the order in which they became idle.
	idle  []*runner
	freed chan struct{}
}

// runner is a user that takes its starts from the dispatcher.
type runner struct {
	actor
	// work runs start, on a stand-in.
	work  func()
	start start
	busy  atomic.Bool
}

func (r *run) startArrivals() {
	d := &dispatcher{run: r, freed: make(chan struct{}, 1), over: make(chan struct{})}
	r.working.Add(1)
	go r.wakeInTurn(d.over)
	r.leaving.Go(func() {
		d.dispatch()
		close(d.over)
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
	schedule, starts := d.plan.profile(), share.startsOf(d.plan.Starts(), d.plan.VUs)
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
			user.start = start{turn: turn, due: max(due, min(woke, due+timerGrain)), ready: max(due, unblocked)}
			d.working.Add(1)
			d.standIns.run(user.work)
			turn++
		case d.now() >= lastChance:
			d.recorder.drop(starts - n)
			return
		default:
			d.recorder.drop(1)
		}
	}
}

// freeUser returns an idle or a new user, or nil if all are busy. Unless the users take turns, it prefers
// the one that worked last, so that a light load keeps to few sessions.
func (d *dispatcher) freeUser() (user *runner) {
	mayAdd := len(d.all) < d.plan.Share.Of(d.plan.VUs)
	d.mu.Lock()
	switch last := len(d.idle) - 1; {
	case last < 0:
	case !d.plan.Rotate:
		user, d.idle = d.idle[last], d.idle[:last]
	case !mayAdd:
		user, d.idle = d.idle[0], d.idle[1:]
	}
	d.mu.Unlock()
	if user == nil && mayAdd {
		return d.newUser()
	}
	return user
}

func (d *dispatcher) newUser() *runner {
	user := new(runner)
	user.init(d.run, d.plan.Share.VU(len(d.all)))
	user.work, user.wake = func() { d.serve(user) }, func() { d.free(user) }
	user.enter()
	d.all = append(d.all, user)
	d.closeAtEnd(&user.actor)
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
	d.active.add(1)
	think, _ := user.iterate(user.start)
	user.busy.Store(false)
	if think > 0 {
		d.sleepers.add(&user.actor, d.now()+think)
	} else {
		d.free(user)
	}
}

func (d *dispatcher) free(user *runner) {
	d.active.add(-1)
	d.mu.Lock()
	d.idle = append(d.idle, user)
	wasEmpty := len(d.idle) == 1
	d.mu.Unlock()
	if wasEmpty {
		signal(d.freed)
	}
	d.working.Done()
}
