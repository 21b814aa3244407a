package assert

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/text/suggest"
)

func fails(c *api.Call) (starlark.Value, error) {
	s, fn, kinds, pattern := c.Scope, c.Arg("fn").Callable(), kindsOf(c.Arg("kind")), c.Arg("match").Pattern()
	outer := s.Catching
	s.Catching = slices.Concat(outer, kinds)
	_, err := s.Call(fn)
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
			failure.Hint = fmt.Sprintf("assert.fails was waiting for a failure of kind %v", kinds)
		}
		return nil, failure
	case pattern != nil && !pattern.MatchString(failure.Message):
		mismatch := failed("the function failed, but not with the message that was expected", failure.Message, "a match of "+pattern.String())
		mismatch.Call = failure.Call
		return nil, mismatch
	default:
		return api.Error.New(failure), nil
	}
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
