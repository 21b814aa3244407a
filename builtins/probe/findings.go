package probe

import (
	"sync"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
)

// finding counts a check, and gives nil if it holds.
func finding(c *api.Call) *result.Failure {
	problem, mend, findings := c.Arg("problem").Text(), c.Arg("mend").Text(), c.Arg("findings").Texts()
	if c.Scope.Check(); c.Arg("holds").Value.Truth() {
		return nil
	}
	return result.Failf(result.KindAssertion, "%s", problem).WithHint(mend).WithFindings(findings...)
}

func must(c *api.Call) (starlark.Value, error) {
	if found := finding(c); found != nil {
		c.Scope.Latest.Connection = nil // A finding may sum up many requests, so the last one would mislead.
		return nil, found
	}
	return nil, nil
}

func should(c *api.Call) (starlark.Value, error) {
	if found := finding(c); found != nil {
		warning := result.Warnf(result.WarnProtocol, "%s; %s", found.Message, found.Hint)
		if run := c.Scope.File.Run; len(found.Findings) > 0 {
			for i := range found.Findings { // One name may be on the lists of several warnings.
				found.Findings[i].Got = found.Hint
			}
			warning.Digests = found.Identified(run.Masker, run.Header.ID).Digests()
		}
		c.Scope.Warn(warning)
	}
	return nil, nil
}

// withholder keeps a scope's own warnings from its recorder.
type withholder struct {
	runner.Recorder
	mu       sync.Mutex
	warnings []string
}

func (w *withholder) Warn(warning result.Warning) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.warnings = append(w.warnings, warning.Message)
}

func attempt(c *api.Call) (starlark.Value, error) {
	s, fn := c.Scope, c.Arg("fn").Callable()
	if s.UnderLoad {
		return nil, s.Refuse("probe.attempt")
	}
	held := &withholder{Recorder: s.Recorder}
	s.Recorder = held
	value, err := s.Try(fn)
	s.Recorder = held.Recorder

	fields := starlark.StringDict{"value": value, "error": starlark.None, "warnings": api.Strings(runner.ForScript(s, held.warnings))}
	if err != nil {
		// A mistake in the script or the set-up says nothing of the server.
		failure := s.Explain(err)
		if runner.EndsTest(err) || s.Ctx.Err() != nil || failure.Kind == result.KindScript || failure.Kind.Status() != result.Failed {
			return nil, err
		}
		fields["value"], fields["error"] = starlark.None, api.Error.New(runner.ForScript(s, failure))
	}
	return api.Struct(fields), nil
}
