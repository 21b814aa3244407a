package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
)

// How long one clean-up may take: usually, and once the user has pressed Ctrl-C.
const (
	cleanupTimeout            = 30 * time.Second
	interruptedCleanupTimeout = 3 * time.Second
)

// maxLateCleanups bounds the clean-ups that clean-ups register, since no timeout covers the chain.
const maxLateCleanups = 1000

// Owner holds what must be undone when an iteration, test or file ends. The zero value is ready.
type Owner struct {
	mu        sync.Mutex
	cleanups  []starlark.Callable
	resources []func() error
	// clients are checked for a crash before anything is undone, since a clean-up may stop what a server needs.
	clients []*wire.Client
}

// Cleanup registers a function of the script.
func (o *Owner) Cleanup(fn starlark.Callable) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.cleanups = append(o.cleanups, fn)
}

// Release registers the closing of a client, process or folder. Those follow every Cleanup.
func (o *Owner) Release(release func() error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.resources = append(o.resources, release)
}

// watch registers a client whose server must not have crashed by the end.
func (o *Owner) watch(client *wire.Client) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.clients = append(o.clients, client)
}

func pop[T any](mu *sync.Mutex, stack *[]T) (top T, ok bool) {
	mu.Lock()
	defer mu.Unlock()
	last := len(*stack) - 1
	if last < 0 {
		return top, false
	}
	top = (*stack)[last]
	*stack = slices.Delete(*stack, last, last+1)
	return top, true
}

// End undoes everything, last first, whether or not the scope's context has ended.
// It returns the first failure, and warns of the others.
func (o *Owner) End(s *Scope) (first *result.Failure) {
	note := func(failure *result.Failure) {
		if first == nil {
			first = failure
		} else {
			s.Warn(result.Warnf(result.WarnScript, "%s: %s", failure.Position, failure.Message))
		}
	}
	for client, ok := pop(&o.mu, &o.clients); ok; client, ok = pop(&o.mu, &o.clients) {
		if err := client.UnreportedCrash(); err != nil {
			note(result.AsFailure(err, result.KindServerExited))
		}
	}
	o.mu.Lock()
	left := len(o.cleanups) + maxLateCleanups
	o.mu.Unlock()
	for fn, ok := pop(&o.mu, &o.cleanups); ok; fn, ok = pop(&o.mu, &o.cleanups) {
		if left--; left < 0 {
			note(result.Failf(result.KindScript, "clean-ups registered more than %d further clean-ups", maxLateCleanups))
			break
		}
		if failure := o.runCleanup(s, fn); failure != nil {
			failure.Message = "clean-up failed: " + failure.Message
			note(failure)
		}
	}
	for release, ok := pop(&o.mu, &o.resources); ok; release, ok = pop(&o.mu, &o.resources) {
		if err := release(); err != nil {
			note(result.AsFailure(err, result.KindScript))
		}
	}
	return first
}

func (o *Owner) runCleanup(s *Scope, fn starlark.Callable) *result.Failure {
	limit := cleanupTimeout
	if s.Run.ctx.Err() != nil {
		limit = interruptedCleanupTimeout
	}
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(s.Ctx), limit,
		result.Failf(result.KindTimeout, "it did not end within %s", limit))
	defer cancel()
	scope := s.Fork(ctx, InCleanup)
	defer scope.Close()
	scope.Owner, scope.Catching = o, nil
	returned, err := scope.Call(fn)
	if err != nil {
		return scope.Explain(err)
	}
	// A failed result is not looked for, since check = False is how a clean-up tolerates an error.
	if verdicts := script.FalseIn(returned); verdicts != nil {
		return script.Returned(fn, verdicts)
	}
	return nil
}
