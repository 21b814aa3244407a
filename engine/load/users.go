package load

import (
	"runtime"
	"time"

	"mcpe2e/engine/result"
)

const firstBackOff, longestBackOff = 10 * time.Millisecond, 500 * time.Millisecond

// crew is the executor for fixed users: each begins an iteration when it has done with the last.
type crew struct {
	*run
	profile profile
	// spread is the time over which first starts are staggered.
	spread time.Duration
	// spent closes when the last of Plan.Iterations has been taken. It is nil where time ends the load.
	spent chan struct{}
	// turnstile holds the one user who is about to start after a long think.
	turnstile chan struct{}
}

func (r *run) startUsers() {
	c := &crew{run: r, profile: r.plan.profile(), turnstile: make(chan struct{}, 1)}
	if r.plan.Iterations > 0 {
		c.spent = make(chan struct{})
	}
	// Users who began together and think alike would arrive in waves for good.
	if r.plan.Ramp == 0 && len(r.plan.Stages) == 0 {
		c.spread = min(r.plan.meanThink(), c.profile.length()/2)
	}
	users := r.plan.Share.Of(r.plan.VUs)
	r.working.Add(users)
	for nth := range users {
		r.users.Go(func() { c.live(r.newActor(r.plan.Share.VU(nth))) })
	}
}

// live works through a user's shifts, of which it has at least one.
func (c *crew) live(a *actor) {
	shifts := c.profile.shiftsOf(a.vu)
	for i, shift := range shifts {
		a.enter()
		if a.alarm.wait(a.ctx, shift.from-c.now(), c.spent) {
			c.work(a, shift)
		}
		if i == len(shifts)-1 {
			c.working.Done()
		}
		if shift.to == c.profile.length() {
			// Sessions that close now would slow the iterations that are still being timed.
			<-c.ended
		}
		a.leave()
	}
}

func (c *crew) work(a *actor, shift span) {
	c.active.add(1)
	defer c.active.add(-1)
	cancel := a.cancel
	cutOff := time.AfterFunc(shift.to+*c.plan.GracefulStop-c.now(), func() { cancel(c.cutOff()) })
	defer cutOff.Stop()

	pause := time.Duration(float64(c.spread) * float64(a.vu-1) / float64(c.plan.VUs))
	var backOff time.Duration
	for {
		now := c.now()
		next := now + pause
		if pause > 0 {
			if !a.alarm.wait(a.ctx, min(next, shift.to)-now, c.spent) {
				return
			}
			if pause >= longThink {
				c.giveWay()
			}
			now = c.now()
		}
		if now >= shift.to || a.ctx.Err() != nil {
			return
		}
		turn, ok := c.takeTurn()
		if !ok {
			return
		}
		var failed result.Kind
		pause, failed = a.iterate(start{turn: turn, ready: next})
		if failed != result.KindConnect && failed != result.KindServerExited {
			backOff = 0
			continue
		}
		backOff = min(max(2*backOff, firstBackOff), longestBackOff)
		jittered := backOff/2 + time.Duration(a.random.Int64N(int64(backOff/2)))
		if extra := now + jittered - c.now() - pause; extra > 0 {
			pause += extra
			a.it.shard.account(effort{backedOff: extra.Seconds()})
		}
	}
}

// giveWay lets work that is under way go first. Go's scheduler would start every user who is due before it read one
// reply, so users whom a hiccup had bunched would stay one wave for good, and time the wave instead of the server.
func (c *crew) giveWay() {
	c.turnstile <- struct{}{}
	runtime.Gosched()
	<-c.turnstile
}

func (c *crew) takeTurn() (turn int64, ok bool) {
	taken, turns := c.turns.Add(1), c.plan.Share.startsOf(c.plan.Iterations, c.plan.VUs)
	if taken == turns {
		close(c.spent)
	}
	return taken - 1, c.plan.Iterations == 0 || taken <= turns
}
