package app

import (
	"context"
	"sync"
	"time"

	"mcpe2e/engine/result"
)

// queuePoll is how often a watcher of a queued job looks whether it has started.
const queuePoll = 100 * time.Millisecond

// feed holds the events of a running job for any number of watchers, none of whom can hold it up.
type feed struct {
	holds []string
	stop  context.CancelCauseFunc

	mu     sync.Mutex
	events []result.Event
	fold   result.Fold
	ended  bool
	// news closes at the next change.
	news chan struct{}
}

func (f *feed) update(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	close(f.news)
	f.news = make(chan struct{})
}

func (f *feed) add(event result.Event) {
	f.update(func() {
		f.events = append(f.events, event)
		f.fold.Add(event)
	})
}

func (f *feed) since(seen int) (events []result.Event, ended bool, news <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.events[min(seen, len(f.events)):], f.ended, f.news
}

func (f *feed) soFar() *result.Run {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.fold.Run()
}

// track counts a job as running, with its feed, until forget is called.
func (q *Queue) track(id string, live *feed) (forget func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.live[id] = live
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.live, id)
	}
}

func (q *Queue) feedOf(id string) *feed {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.live[id]
}

// Follow hands over a job's events, numbered from 1, after the first seen: those so far, then each
// as it comes. It waits for a queued job, and returns once the run is saved: at once for one that is.
func (q *Queue) Follow(ctx context.Context, actor Actor, id string, seen int, send func(number int, event result.Event) error) error {
	if err := q.audit.Allow(ctx, actor, Viewer, "run.read", id); err != nil {
		return err
	}
	live := q.feedOf(id)
	for ; live == nil; live = q.feedOf(id) {
		if job, err := jobOf(ctx, q.db, id); err != nil || !job.unfinished() {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(queuePoll):
		}
	}
	for seen = max(seen, 0); ; {
		events, ended, news := live.since(seen)
		for _, event := range events {
			seen++
			if err := send(seen, event); err != nil {
				return err
			}
		}
		if ended {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-news:
		}
	}
}
