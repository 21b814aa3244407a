package runner

import (
	"cmp"
	"sync"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
)

const mostParallel = 10_000

// Parallel calls fn on every item at once, waits for all, and gives the results in order,
// or the failure of the first item that had one. One item's skip does not hide another's failure.
func (s *Scope) Parallel(fn starlark.Callable, items []starlark.Value) ([]starlark.Value, error) {
	if len(items) > mostParallel {
		return nil, result.Failf(result.KindScript, "parallel: got %d items, and the limit is %d", len(items), mostParallel).
			WithHint("load() runs more, and measures them")
	}
	if err := script.Freeze(append([]starlark.Value{fn}, items...)...); err != nil {
		return nil, err
	}
	results, errs, scopes := make([]starlark.Value, len(items)), make([]error, len(items)), make([]*Scope, len(items))
	// The gate lets the calls leave together, not one by one as their threads are made.
	gate := make(chan struct{})
	var running sync.WaitGroup
	for i, item := range items {
		scopes[i] = s.fork(s.Ctx, InParallel)
		scopes[i].Checks = 0
		running.Go(func() {
			defer scopes[i].thread.Close()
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
