package assert

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/text/suggest"
)

func fails(c *api.Call) (starlark.Value, error) {
	s, fn, kinds, pattern := c.Scope, c.Arg("fn").Callable(), kindsOf(c.Arg("kind")), c.Arg("match").Pattern()
	outer := s.Catching
	s.Catching = slices.Concat(outer, kinds)
	_, err := s.Try(fn)
	s.Catching = outer

	if err == nil {
		return nil, failed("the function succeeded, but should have failed", "", fmt.Sprintf("a failure of kind %v", kinds))
	}
	// The test's own timeout, or Ctrl-C, is not the failure that the script is waiting for.
	if runner.EndsTest(err) || s.Ctx.Err() != nil {
		return nil, err
	}
	failure := runner.ForScript(s, s.Explain(err))
	switch {
	case !slices.Contains(kinds, failure.Kind):
		if failure.Hint == "" {
			failure.Hint = fmt.Sprintf("assert.fails expected a failure of kind %v; to expect another kind, pass kind =", kinds)
		}
		return nil, failure
	case pattern != nil && !pattern.MatchString(failure.Message):
		mismatch := failed("the function failed, but not with the message that was expected", failure.Message, "a match of "+pattern.String())
		mismatch.Call = failure.Call
		return nil, mismatch
	}
	if refusal, ok := errors.AsType[*mcp.Refusal](err); ok {
		if doubt := refusal.Doubt(pattern); doubt != "" {
			warn(c, "%s", doubt)
		}
	}
	if _, inFixture := errors.AsType[*runner.FixtureFailure](err); inFixture && fn.Type() != "fixture" && mcp.TakesAnyMessage(pattern) {
		warn(c, "a failed set-up passed for the expected failure; call the fixture before assert.fails: %s", failure.Message)
	}
	if !c.Arg("kind").Given() && mcp.AcceptsCrash(s, pattern, failure) {
		return warnUnlessRead(s, failure), nil
	}
	return api.Error.New(failure), nil
}

// watchedError is an error that knows whether the script has read its code or its message.
type watchedError struct {
	*api.Object[*result.Failure]
	read atomic.Bool
}

func (e *watchedError) Attr(name string) (starlark.Value, error) {
	if name == "code" || name == "message" {
		e.read.Store(true)
	}
	return e.Object.Attr(name)
}

// warnUnlessRead returns an internal error to the script, and warns at the end of the test unless
// the script has gone on to look at which error it was.
func warnUnlessRead(s *runner.Scope, failure *result.Failure) starlark.Value {
	watched, recorder := &watchedError{Object: api.Error.New(failure)}, s.Recorder
	s.Owner.Release(func() error {
		if !watched.read.Load() {
			recorder.Warn(mcp.InternalErrorWarning(failure, "give assert.fails a match or a kind"))
		}
		return nil
	})
	return watched
}

func kindsOf(a api.Arg) (kinds []result.Kind) {
	if !a.Given() {
		return []result.Kind{result.KindToolError, result.KindRPCError}
	}
	for _, name := range a.Texts() {
		if !slices.Contains(result.Kinds, result.Kind(name)) {
			var known []string
			for _, kind := range result.Kinds {
				known = append(known, string(kind))
			}
			a.Fail("there is no kind %q; %s", name, suggest.Hint(name, known, "kinds"))
		}
		kinds = append(kinds, result.Kind(name))
	}
	return kinds
}
