package probe

import (
	"bytes"
	"sync"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/record"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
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
		noteRules(c, found.Message, found)
		return nil, found
	}
	return nil, nil
}

func should(c *api.Call) (starlark.Value, error) {
	if found := finding(c); found != nil {
		noteRules(c, found.Message, nil)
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

func fail(c *api.Call) (starlark.Value, error) {
	failure, isError := api.Unwrap[*result.Failure](c.Arg("error").Value)
	if !isError {
		c.Arg("error").Reject("an error")
	}
	if c.Arg("rule").Value != nil && c.Arg("rule").Value.Truth() {
		noteRules(c, failure.Message, failure)
	}
	return nil, failure
}

// withholder keeps a scope's own warnings from its recorder, and remembers the latest response.
type withholder struct {
	record.Recorder
	mu       sync.Mutex
	warnings []string
	response []byte
}

func (w *withholder) Observer(connection *servers.Connection) *wire.Observer {
	inner := w.Recorder.Observer(connection)
	observer := *inner
	observer.Trace = func(exchange wire.Exchange) {
		if w.mu.Lock(); !exchange.FromServer {
			w.response = bytes.Clone(exchange.Response)
		}
		w.mu.Unlock()
		inner.Trace(exchange)
	}
	return &observer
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

	fields := starlark.StringDict{"value": value, "error": starlark.None, "response": starlark.None, "warnings": api.Strings(runner.ForScript(s, held.warnings))}
	if err != nil {
		// A mistake in the script or the set-up says nothing of the server.
		failure := s.Explain(err)
		if runner.EndsTest(err) || s.Ctx.Err() != nil || failure.Kind == result.KindScript || failure.Kind.Status() != result.Failed {
			return nil, err
		}
		fields["value"], fields["error"] = starlark.None, api.Error.New(runner.ForScript(s, failure))
		held.mu.Lock()
		defer held.mu.Unlock()
		fields["response"] = decoded(held.response)
	}
	return api.Struct(fields), nil
}
