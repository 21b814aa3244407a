package flow

import (
	"fmt"
	"time"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/assert"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/mutation"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script"
)

func eventually(c *api.Call) (starlark.Value, error) {
	s, fn, timeout, every := c.Scope, c.Arg("fn").Callable(), c.Arg("timeout").Timeout(), c.Arg("every").Timeout()
	s.Check()
	deadline := time.Now().Add(timeout)
	rewind, progress := s.MarkSnapshots(), s.Progress
	tape := mutation.TapeOf(s)
	rewindTape := tape.Mark()
	for tries := 1; ; tries++ {
		rewind()
		rewindTape()
		s.Progress = progress // how many tries it takes must not matter to a baseline
		checksBefore := s.Checks
		value, err := s.Try(fn)
		if runner.EndsTest(err) || err != nil && s.Ctx.Err() != nil {
			return nil, err
		}
		var failure *result.Failure
		switch {
		case err != nil:
			if failure = s.Explain(err); failure.Kind == result.KindScript || failure.Kind.Status() == result.Errored {
				return nil, failure // waiting mends neither the script nor its set-up
			}
		case assert.AlwaysTrue(value) != "":
			return nil, c.Errorf("%s", assert.AlwaysTrue(value))
		case assert.IsFalseAsText(value):
			s.Warn(result.Warnf(result.WarnScript, `eventually takes the text %s for true; compare it, as in .text == "true", or use .data`, value))
			return value, nil
		case bool(value.Truth()), value == starlark.None && script.IsProcedure(fn):
			return value, nil
		case value == starlark.None && script.ReturnedNoValue(c.Thread):
			failure = result.Failf(result.KindAssertion, "the function ended without returning a value")
		case value == starlark.None && s.Checks > checksBefore:
			return value, nil
		default:
			failure = result.Failf(result.KindAssertion, "the function returned %s", value)
		}
		left := time.Until(deadline)
		if left <= 0 || tape.Replaying() {
			failure.Message = fmt.Sprintf("still failing after %s and %d tries: %s", timeout, tries, failure.Message)
			return nil, failure
		}
		if err := s.Sleep(min(every, left)); err != nil {
			return nil, err
		}
	}
}
