package runner

import (
	"cmp"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
)

const mostParallel = 10_000

// fanOut counts the threads of a parallel() and of those nested in it. Each thread has a stack of its own,
// so no limit on call depth sees a recursion that passes through here.
type fanOut struct{ threads atomic.Int64 }

// admit refuses every call once it has refused one, or the other branches of a runaway would grow into the room.
func (f *fanOut) admit(items int) (release func(), err error) {
	if f.threads.Add(int64(items)) > mostParallel {
		f.threads.Add(mostParallel)
		return nil, result.Failf(result.KindScript, "parallel: the limit is %d items at once, those of nested calls included", mostParallel).
			WithHint("load() runs more, and measures them")
	}
	return func() { f.threads.Add(-int64(items)) }, nil
}

// Parallel calls fn on every item at once, waits for all, and returns the results in order,
// or the failure of the first item that had one. One item's skip does not hide another's failure.
func (s *Scope) Parallel(fn starlark.Callable, items []starlark.Value) ([]starlark.Value, error) {
	fan := cmp.Or(s.fanOut, new(fanOut))
	release, err := fan.admit(len(items))
	if err != nil {
		return nil, err
	}
	defer release()
	if err := script.Freeze(append([]starlark.Value{fn}, items...)...); err != nil {
		return nil, err
	}
	results, errs, scopes := make([]starlark.Value, len(items)), make([]error, len(items)), make([]*Scope, len(items))
	// The gate lets the calls leave together, not one by one as their threads are made.
	gate := make(chan struct{})
	var running sync.WaitGroup
	for i, item := range items {
		scopes[i] = s.Fork(s.Ctx, InParallel)
		scopes[i].Checks, scopes[i].fanOut = 0, fan
		running.Go(func() {
			defer scopes[i].Close()
			<-gate
			results[i], errs[i] = scopes[i].Call(fn, item)
		})
	}
	close(gate)
	running.Wait()
	for _, scope := range scopes {
		s.Checks += scope.Checks
	}
	for i, err := range errs {
		if err != nil && !EndsTest(err) {
			return nil, scopes[i].Explain(err)
		}
	}
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return results, nil
}
