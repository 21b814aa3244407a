package load

import (
	"container/heap"
	"sync"
	"time"
)

// sleepers holds the users who are in a long pause, and so have no goroutine. It wakes them one at a time,
// where a timer for each would start a goroutine for every user that is due in the same moment.
type sleepers struct {
	// earlier tells wakeInTurn that the first to wake has changed.
	earlier chan struct{}

	mu     sync.Mutex
	byTime actorHeap
}

func (s *sleepers) add(a *actor, wakeAt time.Duration) {
	s.mu.Lock()
	a.wakeAt = wakeAt
	heap.Push(&s.byTime, a)
	first := s.byTime[0] == a
	s.mu.Unlock()
	if first {
		signal(s.earlier)
	}
}

// takeDue removes a user who is due by now. If there is none, it returns when the next will be.
func (s *sleepers) takeDue(now time.Duration) (due *actor, next time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(s.byTime) == 0:
		return nil, forever
	case s.byTime[0].wakeAt > now:
		return nil, s.byTime[0].wakeAt
	}
	return heap.Pop(&s.byTime).(*actor), now
}

// wakeInTurn calls each sleeper's wake when it is due, until the load has ended.
// Once the load is stopped or hurry is closed, every sleeper is due.
func (r *run) wakeInTurn(hurry <-chan struct{}) {
	timer := time.NewTimer(forever)
	defer timer.Stop()
	stopped := r.ctx.Done()
	var skipped time.Duration
	for {
		due, next := r.sleepers.takeDue(r.now() + skipped)
		if due != nil {
			due.wake()
			continue
		}
		if skipped == 0 {
			timer.Reset(next - r.now())
		}
		select {
		case <-timer.C:
		case <-r.sleepers.earlier:
		case <-stopped:
			skipped, stopped = 2*forever, nil
		case <-hurry:
			skipped, hurry = 2*forever, nil
		case <-r.ended:
			return
		}
	}
}

// signal notes an event on a channel with room for one, without waiting.
func signal(event chan<- struct{}) {
	select {
	case event <- struct{}{}:
	default:
	}
}

// actorHeap implements heap.Interface. Users who are due together wake in the order of their numbers.
type actorHeap []*actor

func (h actorHeap) Len() int      { return len(h) }
func (h actorHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *actorHeap) Push(a any)   { *h = append(*h, a.(*actor)) }

func (h actorHeap) Less(i, j int) bool {
	return h[i].wakeAt < h[j].wakeAt || h[i].wakeAt == h[j].wakeAt && h[i].vu < h[j].vu
}

func (h *actorHeap) Pop() any {
	last := len(*h) - 1
	a := (*h)[last]
	*h = (*h)[:last]
	return a
}
