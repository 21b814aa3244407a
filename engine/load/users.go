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
}

// member is one user of a crew. It holds all that the user must remember through a pause.
type member struct {
	actor
	crew *crew
	// shifts are the spans in which it has yet to work, the current one first.
	shifts []span
	// cutOff enforces the graceful stop. It is nil between shifts.
	cutOff *time.Timer
	// next is when its next iteration is due.
	next    time.Duration
	backOff time.Duration
	// givesWay is set while it sleeps through a long think, as opposed to waiting for its first start.
	givesWay bool
}

func (r *run) startUsers() {
	c := &crew{run: r, profile: r.plan.profile()}
	if r.plan.Iterations > 0 {
		c.spent = make(chan struct{})
	}
	// Users who began together and think alike would arrive in waves for good.
	if r.plan.Ramp == 0 && len(r.plan.Stages) == 0 {
		c.spread = min(r.plan.MeanThink(), c.profile.length()/2)
	}
	users := r.plan.Share.Of(r.plan.VUs)
	r.working.Add(users)
	go r.wakeInTurn(c.spent)
	for nth := range users {
		m := &member{crew: c}
		m.init(r, r.plan.Share.VU(nth))
		m.shifts = c.profile.shiftsOf(m.vu)
		m.wake = m.waker()
		if m.next = m.shifts[0].from; m.next == 0 {
			m.beginShift()
		}
		r.sleepers.add(&m.actor, m.next)
	}
}

// waker returns the function that resumes the user after a sleep. It then lets work that is under way go first.
// Go's scheduler would start every user who is due before it read one reply, so users whom a hiccup had bunched
// would stay one wave for good, and time the wave instead of the server.
func (m *member) waker() func() {
	live := m.live
	return func() {
		givesWay := m.givesWay
		if m.run.standIns.run(live); givesWay {
			runtime.Gosched()
		}
	}
}

func (m *member) beginShift() {
	c := m.crew
	c.active.add(1)
	m.enter()
	cancel := m.cancel
	m.cutOff = time.AfterFunc(m.shifts[0].to+*c.plan.GracefulStop-c.now(), func() { cancel(c.cutOff()) })
	stagger := time.Duration(float64(c.spread) * float64(m.vu-1) / float64(c.plan.VUs))
	m.next, m.backOff, m.givesWay = c.now()+stagger, 0, stagger >= longThink
}

// live runs the user until it has a long pause, or has worked its last shift.
func (m *member) live() {
	c := m.crew
	if m.cutOff == nil && !c.isOver() {
		m.beginShift()
	}
	if m.cutOff != nil {
		if asleep := m.work(); asleep {
			return
		}
		m.cutOff.Stop()
		m.cutOff = nil
		c.active.add(-1)
	}
	toTheEnd := m.shifts[0].to == c.profile.length()
	switch m.shifts = m.shifts[1:]; {
	case toTheEnd || c.isOver():
		c.closeAtEnd(&m.actor)
		c.working.Done()
	case len(m.shifts) == 0:
		c.leaving.Go(m.leave)
		c.working.Done()
	default:
		m.leave()
		m.givesWay = false
		c.sleepers.add(&m.actor, m.shifts[0].from)
	}
}

// work runs the iterations of a shift. It reports whether it stopped only for a long pause, in which case
// the user is among the sleepers, and may already be running on another goroutine.
func (m *member) work() (asleep bool) {
	c, end := m.crew, m.shifts[0].to
	for now := c.now(); ; {
		if pause := min(m.next, end) - now; pause > 0 {
			if pause >= longThink && !c.isOver() {
				m.givesWay = true
				c.sleepers.add(&m.actor, now+pause)
				return true
			}
			if !m.alarm.wait(m.ctx, pause, c.spent) {
				return false
			}
			now = c.now()
		}
		if now >= end || m.ctx.Err() != nil {
			return false
		}
		turn, ok := c.takeTurn()
		if !ok {
			return false
		}
		began := now
		pause, failed := m.iterate(start{turn: turn, ready: m.next})
		now = c.now()
		m.next = now + pause
		if failed != result.KindConnect && failed != result.KindServerExited {
			m.backOff = 0
			continue
		}
		m.backOff = min(max(2*m.backOff, firstBackOff), longestBackOff)
		jittered := m.backOff/2 + time.Duration(m.random.Int64N(int64(m.backOff/2)))
		if extra := began + jittered - m.next; extra > 0 {
			m.next += extra
			m.it.shard.account(effort{backedOff: extra.Seconds()})
		}
	}
}

// isOver reports whether no further iteration may begin, whatever the time.
func (c *crew) isOver() bool {
	select {
	case <-c.spent:
		return true
	default:
		return c.ctx.Err() != nil
	}
}

func (c *crew) takeTurn() (turn int64, ok bool) {
	taken, turns := c.turns.Add(1), c.plan.Share.startsOf(c.plan.Iterations, c.plan.VUs)
	if taken == turns {
		close(c.spent)
	}
	return taken - 1, c.plan.Iterations == 0 || taken <= turns
}
