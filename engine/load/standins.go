package load

import (
	"sync/atomic"

	"mcpe2e/engine/result"
)

const mostIdleStandIns = 256

// standIns are goroutines that run the iterations of users who think for long. A user who kept a deep stack
// while it thought would make stacks most of a load's memory, and a new goroutine would have to grow one each time.
type standIns struct {
	// waiting is received from by the idle ones, until ended closes.
	waiting chan *actor
	ended   <-chan struct{}
	idle    atomic.Int64
}

func (s *standIns) iterate(a *actor) *result.Failure {
	select {
	case s.waiting <- a:
	default:
		go s.serve(a)
	}
	return <-a.outcome
}

func (s *standIns) serve(a *actor) {
	for ; a != nil; a = s.next() {
		a.outcome <- a.user.Iterate(&a.it)
	}
}

// next gives nil where this stand-in is needed no more.
func (s *standIns) next() *actor {
	defer s.idle.Add(-1)
	if s.idle.Add(1) > mostIdleStandIns {
		return nil
	}
	select {
	case a := <-s.waiting:
		return a
	case <-s.ended:
		return nil
	}
}
