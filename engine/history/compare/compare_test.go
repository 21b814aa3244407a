package compare

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"mcpe2e/engine/result"
	"mcpe2e/engine/result/resulttest"
)

// changes spells those of the tests, with "!" on a regression, and checks that the gate agrees.
func changes(t *testing.T, baseline, run *result.Run) string {
	t.Helper()
	comparison := Runs(baseline, run, DefaultTolerance)
	var words []string
	for _, change := range comparison.Tests {
		words = append(words, string(change.Change)+map[bool]string{true: "!"}[change.Regression])
	}
	text := strings.Join(words, " ")
	if Gate(comparison, run).Passed == strings.Contains(text, "!") {
		t.Errorf("the changes are %q, and the regressions %q", text, comparison.Regressions)
	}
	return text
}

func TestChangesOfATest(t *testing.T) {
	for _, c := range [][3]string{
		{"a=P", "a=P", ""}, {"a=P", "a=R", ""}, {"a=S", "a=S", ""}, {"a=S", "a=P", ""},
		{"a=P", "a=F", "newly_failing!"}, {"a=P", "a=E", "newly_failing!"},
		{"a=S", "a=F", "newly_failing!"}, {"a=E", "a=F", "newly_failing!"},
		{"a=F", "a=F", "still_failing"}, {"a=F", "a=P", "fixed"},
		{"a=P", "a=S", "newly_skipped!"}, {"a=F", "a=S", "newly_skipped!"},
		{"a=P", "", "missing!"}, {"a=F", "", "missing!"}, {"a=S", "", "missing"},
		{"", "a=P", "added"}, {"", "a=F", "added!"}, {"", "a=PPF", "added!"},
		{"a=P", "a=F?", "newly_failing"}, {"a=P?", "", "missing"}, {"a=PPP", "a=FFF?", "newly_failing"},
		{"a=PPPPP", "a=PPPPF", "rate_fell"}, {"a=PPPPP", "a=PFFFF", "rate_fell!"}, {"a=PPF", "a=PPP", "rate_rose"},
		{"a=PPPPPPPPPP", "a=PPPPPPPFFF", "rate_fell"}, {"a=PPPPPPPPPP", "a=PPPPPPFFFF", "rate_fell!"},
		// Errors are no sample, and one execution is none either.
		{"a=PPPPP", "a=PPFEE", "rate_fell"}, {"a=PPP", "a=PPE", "newly_failing!"}, {"a=P", "a=PPF", "newly_failing!"},
		{"a=PPPPP", "a=F", "newly_failing!"},
		// Nor do errors hide a fall, by leaving too few trials to show it.
		{"a=PPPPP", "a=PFEEE", "newly_failing!"}, {"a=PPPPF", "a=FEEEE", "rate_fell!"}, {"a=FFFFF", "a=FEEEE", "still_failing"},
	} {
		t.Run(c[0]+" to "+c[1], func(t *testing.T) {
			if got := changes(t, resulttest.Run("old", "z=P "+c[0]), resulttest.Run("new", "z=P "+c[1])); got != c[2] {
				t.Errorf("got %q, want %q", got, c[2])
			}
		})
	}
}

func TestRecordedTrialsAreNoSample(t *testing.T) {
	for name, mark := range map[string]func(*result.Outcome){
		"replayed": func(o *result.Outcome) { o.Replayed = true },
		"scripted": func(o *result.Outcome) { o.Conversations = []*result.Conversation{{Source: result.SourceScripted}} },
	} {
		for _, c := range [][3]string{{"a=PPPPP", "a=PPPPF", "newly_failing!"}, {"a=PPPPF", "a=PPPFF", "rate_fell!"}, {"a=PPF", "a=PFP", "still_failing"}} {
			run := resulttest.Run("new", c[1])
			mark(&run.Tests[0].Trials.Outcomes[0])
			if got := changes(t, resulttest.Run("old", c[0]), run); got != c[2] {
				t.Errorf("%s, %s to %s: got %q, want %q", name, c[0], c[1], got, c[2])
			}
		}
	}
}

func TestOnlyWhatARunCouldHaveReachedIsMissing(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*result.Header)
		want   string
	}{
		"its script was deleted":  {func(*result.Header) {}, "missing!"},
		"its folder was named":    {func(h *result.Header) { h.Paths = []string{"a_test.star", "sub"} }, "missing!"},
		"other paths were named":  {func(h *result.Header) { h.Paths = []string{"a_test.star", "su"} }, ""},
		"a filter would take it":  {func(h *result.Header) { h.Selection.Run = "^(kept|gone)$" }, "missing!"},
		"a filter leaves it out":  {func(h *result.Header) { h.Selection.Run = "kept" }, ""},
		"a tag leaves it out":     {func(h *result.Header) { h.Selection.Tags = []string{"smoke"} }, ""},
		"the only shard lacks it": {func(h *result.Header) { h.Selection.Shard = result.Shard{Index: 1, Count: 1} }, "missing!"},
	} {
		baseline, run := resulttest.Run("old", "kept=P gone=P"), resulttest.Run("new", "kept=P")
		baseline.Tests[1].File = "sub/b_test.star"
		c.change(&run.Header)
		if got := changes(t, baseline, run); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if notes := Runs(baseline, run, DefaultTolerance).Notes; strings.Contains(strings.Join(notes, " "), "only the tests in both runs are compared") != (c.want == "") {
			t.Errorf("%s: the notes are %q", name, notes)
		}
	}
}

func TestAFilteredBaselineExcusesNoFailure(t *testing.T) {
	baseline := resulttest.Run("old", "kept=P")
	baseline.Selection.Run = "kept"
	if got := changes(t, baseline, resulttest.Run("new", "kept=P b=P c=F")); got != "added!" {
		t.Errorf("got %q", got)
	}
}

func TestRunsThatShareNoTestNeverPass(t *testing.T) {
	for _, tests := range []string{"", "b=S", "a=P?"} {
		if !alarms(resulttest.Run("old", tests), resulttest.Run("new", "b=P")) {
			t.Errorf("passed against %q", tests)
		}
	}
}

func TestAMendedTopLevelIsNotMissing(t *testing.T) {
	baseline := resulttest.Run("old", "a=P top=F")
	baseline.Tests[1].ID = resulttest.File
	if got := changes(t, baseline, resulttest.Run("new", "a=P")); got != "fixed" {
		t.Errorf("got %q", got)
	}
}

func timed(id string, calls int64, p50, p95 float64) *result.Run {
	run := resulttest.Run(id, "a=P")
	run.Servers = []result.Server{{Name: "shop", Tools: []result.Tool{{Name: "search", Calls: calls, P50Ms: &p50, P95Ms: &p95}}}}
	return run
}

func TestLatency(t *testing.T) {
	never := DefaultTolerance
	never.Fail = Rise(math.Inf(1))
	for _, c := range []struct {
		calls            int64
		before, p50, p95 float64
		tolerance        Tolerance
		want             string
	}{
		{100, 100, 120, 125, DefaultTolerance, "[ok ok]"},
		{100, 100, 130, 201, DefaultTolerance, "[warn fail]"},
		{100, 1, 10, 20, DefaultTolerance, "[ok ok]"},
		{99, 100, 100, 900, DefaultTolerance, "[ok warn]"},
		{5, 100, 300, 900, DefaultTolerance, "[fail]"},
		{4, 100, 300, 900, DefaultTolerance, "[warn]"},
		{100, 100, 900, 900, never, "[warn warn]"},
	} {
		run := timed("new", c.calls, c.p50, c.p95)
		comparison := Runs(timed("old", c.calls, c.before, c.before), run, c.tolerance)
		var levels []result.Level
		for _, change := range comparison.Latency {
			levels = append(levels, change.Level)
		}
		if got := fmt.Sprint(levels); got != c.want || Gate(comparison, run).Passed == strings.Contains(got, "fail") {
			t.Errorf("%+v: got %s, %q", c, got, comparison.Regressions)
		}
	}
}

func TestLoadsAreComparedOnlyAtTheSameStrength(t *testing.T) {
	loaded := func(vus int, p50 float64) *result.Run {
		run := resulttest.Run("run", "a=P")
		tools := map[string]*result.Stats{"search": {Count: 1000, Times: result.Times{P50Ms: &p50}}}
		run.Tests[0].Loads = []*result.Load{{Shape: result.LoadShape{VUs: vus}, Tools: tools}}
		return run
	}
	if !alarms(loaded(10, 50), loaded(10, 500)) {
		t.Error("a slower load passed")
	}
	if comparison := Runs(loaded(10, 50), loaded(99, 500), DefaultTolerance); len(comparison.Regressions) > 0 || len(comparison.Notes) != 1 {
		t.Errorf("with more users: %+v", comparison)
	}
}

func TestOnlyABreakingChangeOfToolsIsARegression(t *testing.T) {
	offering := func(protocol string, names ...string) *result.Run {
		run := resulttest.Run("run", "a=P")
		run.Servers = []result.Server{{Name: "shop", Protocol: protocol}}
		for _, name := range names {
			definition := json.RawMessage(`{"name": "` + name + `", "inputSchema": {"type": "object"}}`)
			run.Servers[0].Tools = append(run.Servers[0].Tools, result.Tool{Name: name, Definition: definition})
		}
		return run
	}
	one, two := offering("2025-06-18", "search"), offering("2025-11-25", "search", "buy")
	if added := Runs(one, two, DefaultTolerance); len(added.Tools) != 1 || len(added.Regressions) > 0 {
		t.Errorf("an added tool: %+v", added)
	}
	if !alarms(two, one) {
		t.Error("a removed tool passed")
	}
	if unlisted := Runs(two, offering(""), DefaultTolerance); len(unlisted.Notes) != 1 || len(unlisted.Regressions) > 0 {
		t.Errorf("a run that never listed them: %+v", unlisted)
	}
	if one.Servers[0].Name = "preview-17"; !alarms(two, one) {
		t.Error("a removed tool passed, on a server with a new name")
	}
	one.Servers = append(one.Servers, result.Server{Name: "another"})
	if unknown := Runs(two, one, DefaultTolerance); len(unknown.Notes) != 1 || len(unknown.Regressions) > 0 {
		t.Errorf("two new servers in place of one: %+v", unknown)
	}
}
