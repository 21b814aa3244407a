package matrix

import (
	"fmt"
	"testing"

	"mcpe2e/engine/compat"
	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/result"
)

func passing(name string, ms float64) *result.Test {
	return &result.Test{Name: name, File: compat.Script, Outcome: result.Outcome{Status: result.Passed, Steps: []result.Step{{Name: "registration", DurationMs: ms}}}}
}

func failing(name string) *result.Test {
	test := passing(name, 1)
	test.Status, test.Error = result.Failed, result.Failf(result.KindServerExited, "the server exited")
	return test
}

func invalid(message string) *result.Test {
	test := failing("a@1/stdio")
	test.Steps[0].Name, test.Error = "validation", result.Failf(result.KindAssertion, "%s", message)
	return test
}

func skipped(name string) *result.Test {
	return &result.Test{Name: name, File: compat.Script, Outcome: result.Outcome{Status: result.Skipped}}
}

func runOf(tests ...*result.Test) *result.Run { return &result.Run{Tests: tests} }

func TestRegressions(t *testing.T) {
	for name, c := range map[string]struct {
		before, after *result.Run
		want          string
	}{
		"a new version breaks":         {runOf(passing("a@1/stdio", 1)), runOf(failing("a@2/stdio")), "[a@2/stdio since 1]"},
		"an old one was broken":        {runOf(failing("a@1/stdio"), passing("a@2/stdio", 1)), runOf(failing("a@1/stdio")), "[]"},
		"and excuses no newer one":     {runOf(failing("a@1/stdio"), passing("a@2/stdio", 1)), runOf(failing("a@3/stdio")), "[a@3/stdio since 2]"},
		"a new gateway breaks":         {runOf(passing("a@1/stdio", 1), passing("a@1/stdio/g1", 1)), runOf(passing("a@1/stdio", 1), failing("a@1/stdio/g2")), "[a@1/stdio/g2 since g1]"},
		"a skip hides nothing":         {runOf(passing("a@1/stdio", 1)), runOf(skipped("a@1/stdio")), "[a@1/stdio since 1]"},
		"a skip excuses nothing":       {runOf(skipped("a@1/stdio")), runOf(failing("a@1/stdio")), "[a@1/stdio since 1]"},
		"an old fault is none":         {runOf(invalid("old: after 2ms")), runOf(invalid("old: after 31ms")), "[]"},
		"nor another value":            {runOf(invalid("old: got 1")), runOf(invalid("old: got 2")), "[a@1/stdio since 1]"},
		"and hides no new one":         {runOf(invalid("old")), runOf(invalid("new")), "[a@1/stdio since 1]"},
		"a new server has to work too": {runOf(), runOf(failing("a@1/stdio")), "[a@1/stdio since ]"},
	} {
		m := Draw(c.after, nil)
		m.HoldTo(c.before, compare.DefaultTolerance)
		var got []string
		for _, regression := range m.Regressions {
			got = append(got, regression.Cell.String()+" since "+regression.SinceVersion)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestAServerWithARouteThatHadNoVerdictIsNotCompatible(t *testing.T) {
	unreached := failing("a@1/stdio/g")
	unreached.Status, unreached.Error = result.Errored, result.Failf(result.KindConfig, "the gateway refuses the token")
	m := Draw(runOf(passing("a@1/stdio", 1), unreached, passing("b@1/stdio", 1), skipped("b@1/sse")), nil)
	if a, b := m.Servers()[0], m.Servers()[1]; a.Status != Skipped || b.Status != Compatible {
		t.Errorf("got %s and %s", a.Status, b.Status)
	}
}

func TestExactlyTheAllowedShareMayRegress(t *testing.T) {
	before := runOf()
	for i := range 20 {
		before.Tests = append(before.Tests, passing(fmt.Sprintf("s%d/stdio", i), 1))
	}
	for broken, want := range []bool{true, true, false} {
		after := runOf(append([]*result.Test{}, before.Tests...)...)
		for i := range broken {
			after.Tests[i] = failing(after.Tests[i].Name)
		}
		if _, gate := Judge(before, after, nil, compare.DefaultTolerance, 0.05); gate.Passed != want {
			t.Errorf("%d of 20: %s", broken, gate.Message)
		}
	}
	if _, gate := Judge(runOf(passing("other/stdio", 1)), before, nil, compare.DefaultTolerance, 1); gate.Passed {
		t.Error("a baseline of other servers passes")
	}
}

func timed(steps ...result.Step) *result.Run {
	test := passing("a/stdio", 0)
	test.Steps = steps
	return runOf(test)
}

func step(name string, ms float64) result.Step { return result.Step{Name: name, DurationMs: ms} }

func TestLatencyLevelsApplyToEachPhase(t *testing.T) {
	start, again := step("registration", 8000), step(againStep, 0)
	before := timed(start, step("discovery", 100), step("invocation of x", 130))
	for name, c := range map[string]struct {
		after *result.Run
		want  string
	}{
		"under the floor":         {timed(start, step("discovery", 550), step("invocation of x", 130)), "[] 0"},
		"under the warning level": {timed(step("registration", 9900), step("discovery", 100), step("invocation of x", 130)), "[] 0"},
		"a warning":               {timed(step("registration", 11000), step("discovery", 100), step("invocation of x", 130)), "[a/stdio is slower: registration took 11s, against 8s] 0"},
		"a failure in one phase":  {timed(start, step("discovery", 100), step("invocation of x", 1100)), "[a/stdio is slower: invocation took 1.1s, against 130ms] 1"},
		"more calls take longer":  {timed(start, step("discovery", 100), step("invocation of x", 130), step("invocation of y", 4000)), "[] 0"},
		"the best time counts": {timed(start, step("discovery", 100), step("invocation of x", 4100), again,
			start, step("discovery", 4000), step("invocation of x", 140)), "[] 0"},
	} {
		m := Draw(c.after, nil)
		m.HoldTo(before, compare.DefaultTolerance)
		if got := fmt.Sprint(m.Slower, len(m.Regressions)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
