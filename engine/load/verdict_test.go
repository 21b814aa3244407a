package load

import (
	"strings"
	"testing"
	"time"

	"mcpe2e/engine/result"
)

func TestVerdicts(t *testing.T) {
	const threshold, toolError = result.KindThreshold, result.KindToolError
	groups := []Group{{Name: "a", Weight: 1}, {Name: "b", Weight: 1}}
	tenth := failsEvery(10, toolError) // These all fall to group b.
	for _, c := range []struct {
		script script
		rules  string
		kind   result.Kind
		text   string
	}{
		{takes(10 * ms), "p95 <= 10ms, mean == 10ms, min > 9ms, max < 1s, count == 100, rps >= 100, errors == 0, dropped == 0", "", ""},
		{takes(10 * ms), "p95 < 10ms", threshold, `"p95 < 10ms" is broken: got 10ms`},
		{takes(10 * ms), "tool:echo|rps > 100/s", threshold, "got 100/s"},
		{takes(10 * ms), "tool:ecko|p95 < 1s", threshold, `no samples | did you mean "echo"?`},
		{takes(10 * ms), "step:pay|errors == 0", threshold, "no samples"},
		{tenth, "", toolError, "10 of 100 iterations failed: it broke"},
		{tenth, "p95 < 1ms", toolError, "10 of 100"},
		{tenth, "error_rate <= 10%", "", ""},
		{tenth, "error_rate < 10%", threshold, "got 10%"},
		{tenth, "errors <= 10", "", ""},
		{tenth, "group:b|error_rate <= 20%", "", ""},
		{tenth, "group:b|errors < 10", threshold, "got 10"},
		{tenth, "group:a|error_rate <= 100%", toolError, "10 of 100"},
		{tenth, "tool:echo|error_rate <= 100%", toolError, "10 of 100"},
		{failsEvery(1, toolError), "error_rate <= 100%, p95 < 1s", threshold, "no samples"},
		{failsEvery(10, result.KindSpawn), "error_rate <= 100%", result.KindSpawn, "it broke"},
	} {
		t.Run(c.rules, func(t *testing.T) {
			plan := Plan{Groups: groups, Iterations: 100}
			if c.rules != "" {
				plan.Rules = rules(strings.Split(c.rules, ", ")...)
			}
			o := runLoad(t, plan, c.script)
			failsWith(t, o.Failure(), c.kind, c.text)
			equal(t, "ended early", o.Report.Iterations == 10 && o.Report.Stopped != "", isFatal(c.kind))
		})
	}
}

func TestFailedIterationsGiveTheCommonestKindWithItsPlace(t *testing.T) {
	o := runLoad(t, Plan{Iterations: 3}, func(u *fakeUser) *result.Failure {
		return u.call("echo", ms, []result.Kind{result.KindHTTP, result.KindProtocol, result.KindProtocol}[u.Number])
	})
	failsWith(t, o.Failure(), result.KindProtocol, "3 of 3 iterations failed, 2 with kind protocol: it broke")
	equal(t, "position", o.Failure().Position, result.Position{File: "a.star", Line: 4})
	equal(t, "call", o.Failure().Call.Name, "echo")
	equal(t, "the sample's own message", o.Report.ErrorSamples[0].Failures[0].Message, "it broke")
}

func TestAbortOnFail(t *testing.T) {
	coldStart := func(u *fakeUser) *result.Failure {
		if u.Number < 3 {
			return u.call("echo", 2*sec, result.KindTimeout)
		}
		return u.call("echo", 100*ms, "")
	}
	for name, c := range map[string]struct {
		script script
		rules  []Rule
		kind   result.Kind
		within time.Duration
	}{
		"slow":             {takes(100 * ms), rules("p95 < 50ms"), result.KindThreshold, 5 * sec},
		"failing":          {failsEvery(2, result.KindHTTP), rules("error_rate < 1%"), result.KindThreshold, 3 * sec},
		"unexcused":        {failsEvery(50, result.KindHTTP), nil, result.KindHTTP, sec},
		"a maximum":        {takes(700 * ms), rules("max < 50ms"), result.KindThreshold, sec},
		"a cold start":     {coldStart, rules("p99 < 200ms", "mean < 200ms", "error_rate < 1%"), "", 61 * sec},
		"a count to reach": {takes(100 * ms), rules("count >= 600", "rps >= 10"), "", 61 * sec},
	} {
		t.Run(name, func(t *testing.T) {
			o := runLoad(t, Plan{Duration: time.Minute, AbortOnFail: true, Rules: c.rules}, c.script)
			failsWith(t, o.Failure(), c.kind, "abort_on_fail: ")
			if o.Report.DurationMs > milliseconds(c.within) {
				t.Errorf("ran for %vms, want at most %v", o.Report.DurationMs, c.within)
			}
		})
	}
}
