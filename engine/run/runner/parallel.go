package runner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
)

const (
	maxParallel = 10_000
	// itemLabel starts a finding of one item. Nested calls add no second label.
	itemLabel = "parallel() item "
	// mostOuterCalls bounds what nested calls add to a failure's identity.
	mostOuterCalls = 100
)

// fanOut counts the threads of a parallel() and of those nested in it. Each thread has a stack of its own,
// so no limit on call depth sees a recursion that passes through here.
type fanOut struct{ threads atomic.Int64 }

// admit refuses every call once it has refused one, or the other branches of a runaway would grow into the room.
func (f *fanOut) admit(items int) (release func(), err error) {
	if f.threads.Add(int64(items)) > maxParallel {
		f.threads.Add(maxParallel)
		return nil, result.Failf(result.KindScript, "parallel: the limit is %d items at once, those of nested calls included", maxParallel).
			WithHint("to run more at once, use load()")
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
	described := s.newItems(items)
	for i, item := range items {
		scopes[i] = s.Fork(s.Ctx, InParallel)
		scopes[i].Checks, scopes[i].fanOut, scopes[i].item = 0, fan, described[i]
		running.Go(func() {
			defer scopes[i].Close()
			<-gate
			results[i], errs[i] = scopes[i].Call(fn, item)
		})
	}
	close(gate)
	running.Wait()
	s.Progress++
	for _, scope := range scopes {
		s.Checks += scope.Checks
	}
	if failure := failureOfItems(scopes, errs); failure != nil {
		return nil, failure
	}
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return results, nil
}

// parallelItem says which item of which parallel() a thread works on, which its own call stack cannot.
type parallelItem struct {
	// label is "" for an item of range(n). Those only repeat a call, and which of them loses a race is a matter of chance.
	label  string
	caller result.Identity
}

func (s *Scope) newItems(items []starlark.Value) []*parallelItem {
	described := make([]*parallelItem, len(items))
	if s.UnderLoad { // A baseline does not look at which failure a load shows.
		return described
	}
	caller := s.Run.compiler.Identify(s.thread)
	caller.Progress = s.Progress
	for i, item := range items {
		described[i] = &parallelItem{caller: caller}
		if number, err := starlark.AsInt32(item); err != nil || number != i {
			described[i].label = itemLabel + strconv.Itoa(i) + ": "
		}
	}
	return described
}

// identify adds the item, and the calls that led to parallel(), to what a baseline compares of a failure. item may be nil.
func (item *parallelItem) identify(failure *result.Failure) *result.Failure {
	if item == nil {
		return failure
	}
	failure.Findings = failure.AllFindings()
	for i, finding := range failure.Findings {
		if !strings.HasPrefix(finding.Problem, itemLabel) {
			failure.Findings[i].Problem = item.label + finding.Problem
		}
	}
	own, code := &failure.Identity, slices.Concat(failure.Identity.Code, item.caller.Code)
	own.Code, own.InLoop, own.Progress = code[:min(len(code), mostOuterCalls)], own.InLoop || item.caller.InLoop, own.Progress+item.caller.Progress
	return failure
}

// failureOfItems returns the failure of the first item that had one, with the findings of all of them, or nil.
func failureOfItems(scopes []*Scope, errs []error) (first *result.Failure) {
	var findings []result.Finding
	seen := map[result.Finding]bool{}
	for i, err := range errs {
		if err == nil || EndsTest(err) {
			continue
		}
		failure := scopes[i].item.identify(scopes[i].Explain(err))
		if scopes[i].UnderLoad {
			return failure
		}
		first = cmp.Or(first, failure)
		for _, finding := range failure.Findings {
			if !seen[finding] {
				seen[finding], findings = true, append(findings, finding)
			}
		}
	}
	if first != nil {
		first.Findings = findings
	}
	return first
}
