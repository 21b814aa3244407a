package runner

import (
	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

// mostSoftFailures is the number of failed soft checks after which the next one ends the test.
const mostSoftFailures = 50

// Try is Call for a builtin that catches the function's failure. Soft checks inside it fail at once.
func (s *Scope) Try(fn starlark.Callable) (starlark.Value, error) {
	outer := s.trying
	s.trying = true
	defer func() { s.trying = outer }()
	return s.Call(fn)
}

// FailSoftly records the failure of the running builtin, and returns nil so that the test goes on.
// It returns the failure instead wherever something other than this test's verdict depends on it.
func (s *Scope) FailSoftly(failure *result.Failure) (err error) {
	e := s.test
	if s.trying || s.UnderLoad || s.Lifetime() != PerTest || e.finished.Load() {
		return failure
	}
	// The interpreter adds the call stack to an error as that leaves a call.
	_, located := s.Call(starlark.NewBuiltin("check", func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
		return nil, failure
	}))
	explained := Shortened(s.item.identify(s.Explain(located)).Identified(s.Run.Masker, s.Run.Header.ID))
	explained.Step, explained.Identity.Random = e.record.OpenStep(), s.Actor.drewRandom()
	e.record.Edit(func(o *result.Outcome) {
		if len(o.MoreErrors) < mostSoftFailures {
			o.MoreErrors = append(o.MoreErrors, explained)
		} else {
			err = failure
		}
	})
	return err
}

// takeSoftFailures makes the earliest failure the test's own, and lists the others after it.
func (e *execution) takeSoftFailures() {
	e.record.Edit(func(o *result.Outcome) {
		if len(o.MoreErrors) == 0 {
			return
		}
		if e.failure != nil {
			o.MoreErrors = append(o.MoreErrors, e.failure)
		}
		if e.skipped != nil { // A baseline that knows the failures must not excuse the checks that no longer run.
			skip := result.Failf(result.KindAssertion, "the rest of the test was skipped: %s", e.skipped.Reason)
			o.MoreErrors = append(o.MoreErrors, Shortened(skip.Identified(e.file.Run.Masker, e.file.Run.Header.ID)))
		}
		e.failure, e.skipped, o.MoreErrors = o.MoreErrors[0], nil, o.MoreErrors[1:]
	})
}
