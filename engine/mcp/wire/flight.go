package wire

import (
	"context"
	"sync"

	"mcpe2e/engine/result"
)

// flight lets callers who need the same thing at the same time share one attempt to get it.
type flight[T any] struct {
	mu      sync.Mutex
	running *attempt[T]
}

type attempt[T any] struct {
	done  chan struct{}
	value T
	err   error
	// givenUp says that the attempt ended with its own caller's context, which tells the others nothing.
	givenUp bool
}

func (f *flight[T]) do(ctx context.Context, get func() (T, error)) (none T, err error) {
	for {
		f.mu.Lock()
		a, joined := f.running, f.running != nil
		if !joined {
			a = &attempt[T]{done: make(chan struct{})}
			f.running = a
		}
		f.mu.Unlock()
		if !joined {
			a.value, a.err = get()
			a.givenUp = a.err != nil && ctx.Err() != nil
			f.mu.Lock()
			f.running = nil
			f.mu.Unlock()
			close(a.done)
			return a.value, a.err
		}
		select {
		case <-a.done:
			if !a.givenUp {
				return a.value, a.err
			}
		case <-ctx.Done():
			return none, result.Stopped(ctx)
		}
	}
}
