package load

import "sync/atomic"

const mostIdleStandIns = 256

// standIns are the goroutines on which users run. A user has one only while it has work: if each kept its own
// through a long pause, stacks would be most of a load's memory. They are reused, since a new one must grow its stack.
type standIns struct {
	// waiting is received from by the idle ones. It is closed when no user can have more work.
	waiting chan func()
	idle    atomic.Int64
}

// run starts work at once, and does not wait for it.
func (s *standIns) run(work func()) {
	select {
	case s.waiting <- work:
	default:
		go s.serve(work)
	}
}

func (s *standIns) serve(work func()) {
	for ; work != nil; work = s.next() {
		work()
	}
}

// next returns nil when this stand-in is no longer needed.
func (s *standIns) next() func() {
	defer s.idle.Add(-1)
	if s.idle.Add(1) > mostIdleStandIns {
		return nil
	}
	return <-s.waiting
}
