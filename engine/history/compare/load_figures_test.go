package compare

import (
	"math"
	"strings"
	"testing"

	"mcpe2e/engine/result"
	"mcpe2e/engine/result/resulttest"
)

// steadyLoad is 10 users who make 1,000 calls in 10 seconds.
func steadyLoad() *result.Load {
	return &result.Load{
		Passed: true, Shape: result.LoadShape{VUs: 10}, DurationMs: 10_000, Stats: result.Stats{Count: 1000, RPS: 100}, Iterations: 1000,
		Groups:   map[string]*result.GroupStats{"main": {Stats: result.Stats{Count: 1000}}},
		Tools:    map[string]*result.Stats{"get": {Count: 1000}},
		Connects: result.Stats{Count: 10, Times: result.Times{P50Ms: new(8.0)}},
	}
}

func searchOf(rate, failed float64) func(*result.Load) {
	return func(load *result.Load) {
		load.Shape.Rate, load.Capacity = rate, &result.Capacity{Rate: rate, Probes: []result.Probe{{Rate: rate, Passed: true}}}
		if failed > 0 {
			load.Capacity.Probes = append(load.Capacity.Probes, result.Probe{Rate: failed})
		}
	}
}

// limited is a search that found 17 a second, met a limit at 18, and saw the server itself fail at a higher rate.
func limited(by result.Limiter, failed float64) func(*result.Load) {
	return func(load *result.Load) {
		searchOf(17, failed)(load)
		load.Capacity.LimitedBy, load.Capacity.Probes = by, append(load.Capacity.Probes, result.Probe{Rate: 18, LimitedBy: by})
	}
}

func TestRegressionsOfALoadThatStillPasses(t *testing.T) {
	same := func(*result.Load) {}
	failing := func(errors int64) func(*result.Load) {
		return func(l *result.Load) { l.Groups["main"].Errors = errors }
	}
	for _, c := range []struct {
		before, after    func(*result.Load)
		regression, note string
	}{
		{same, same, "", ""},
		{same, func(l *result.Load) { l.RPS = 71 }, "", ""},
		{same, func(l *result.Load) { l.RPS = 70 }, "throughput with 10 users fell from 100 to 70", ""},
		{same, func(l *result.Load) { l.RPS, l.Shape.ThinkMs = 10, 900 }, "", "think time"},
		{same, func(l *result.Load) { l.RPS, l.DurationMs = 10, 300 }, "", "too short"},
		{same, func(l *result.Load) { l.RPS, l.Shape.VUs = 10, 1 }, "", "not compared"},
		{same, func(l *result.Load) { l.Connects.P50Ms = new(2000.0) }, "p50 of (connect)", ""},
		{same, failing(40), `group "main" rose from 0% to 4%`, ""},
		{same, failing(10), "rose from 0% to 1%", ""},
		{same, failing(9), "", ""},
		{failing(100), failing(120), "", ""},
		{same, func(l *result.Load) { l.Tools["get"].ExpectedErrors, l.Tools["get"].ToleratedErrors = 900, 900 }, `tool "get", tolerated ones included, rose from 0% to 90%`, ""},
		{func(l *result.Load) { l.Tools["get"].ExpectedErrors = 900 }, func(l *result.Load) { l.Tools["get"].ExpectedErrors, l.Tools["get"].ToleratedErrors = 900, 900 }, "", ""},
		{searchOf(50, 52), searchOf(17, 18), "capacity fell from 50/s to 17/s", ""},
		{searchOf(50, 52), searchOf(0, 1), "capacity fell from 50/s to 0/s", ""},
		{searchOf(50, 52), searchOf(40, 42), "", ""},
		{searchOf(50, 52), searchOf(20, 0), "", "no rate up to the old one failed"},
		{searchOf(50, 52), limited(result.LimitedByGenerator, 40), "", "load generator"},
		{searchOf(50, 52), limited(result.LimitedByGenerator, 30), "capacity fell", ""},
		{searchOf(50, 52), limited(result.LimitedByUsers, 40), "capacity fell", ""},
		{searchOf(50, 52), func(l *result.Load) { searchOf(17, 18)(l); l.Thresholds = []result.Threshold{{Rule: "p95 < 1ms"}} }, "", "thresholds changed"},
	} {
		comparison := Runs(runWithLoad(c.before), runWithLoad(c.after), DefaultTolerance)
		for want, got := range map[*string][]string{&c.regression: comparison.Regressions, &c.note: comparison.Notes} {
			if *want == "" && len(got) > 0 || *want != "" && (len(got) != 1 || !strings.Contains(got[0], *want)) {
				t.Errorf("got %q, want regression %q and note %q", got, c.regression, c.note)
			}
		}
	}
}

func TestALoadIsStillComparedAfterItMoved(t *testing.T) {
	load := func(name, group string, users int, rps float64) *result.Load {
		l := steadyLoad()
		l.Name, l.Shape.VUs, l.RPS, l.Groups = name, users, rps, map[string]*result.GroupStats{group: l.Groups["main"]}
		return l
	}
	type loads = []*result.Load
	for name, c := range map[string]struct {
		before, after loads
		regression    string
	}{
		"scenarios swapped":           {loads{load("a", "g", 10, 100), load("b", "g", 10, 500)}, loads{load("b", "g", 10, 500), load("a", "g", 10, 10)}, "from 100 to 10 calls a second (a_test.star::a, load 2)"},
		"a smaller load added first":  {loads{load("", "g", 10, 100)}, loads{load("", "g", 1, 5), load("", "g", 10, 10)}, "from 100 to 10 calls a second (a_test.star::a, load 2)"},
		"the first load removed":      {loads{load("", "g", 1, 5), load("", "g", 10, 100)}, loads{load("", "g", 10, 10)}, "from 100 to 10"},
		"a workflow added to the mix": {loads{load("", "g", 10, 100)}, loads{load("", "h", 10, 10)}, "from 100 to 10"},
		"unchanged workflows swapped": {loads{load("", "g", 10, 100), load("", "h", 10, 500)}, loads{load("", "h", 10, 500), load("", "g", 10, 100)}, ""},
		"equal loads, in order":       {loads{load("", "g", 10, 100), load("", "g", 10, 500)}, loads{load("", "g", 10, 100), load("", "g", 10, 500)}, ""},
	} {
		before, after := resulttest.Run("run", "a=P"), resulttest.Run("run", "a=P")
		before.Tests[0].Loads, after.Tests[0].Loads = c.before, c.after
		got := strings.Join(Runs(before, after, DefaultTolerance).Regressions, "; ")
		if (got == "") != (c.regression == "") || !strings.Contains(got, c.regression) {
			t.Errorf("%s: got %q, want %q", name, got, c.regression)
		}
	}
}

func runWithLoad(change func(*result.Load)) *result.Run {
	run, load := resulttest.Run("run", "a=P"), steadyLoad()
	change(load)
	run.Tests[0].Loads = []*result.Load{load}
	return run
}

func TestASlowerLoadOnlyWarnsWhereSpeedMayNotFail(t *testing.T) {
	before, after := runWithLoad(searchOf(50, 52)), runWithLoad(searchOf(17, 18))
	lenient := DefaultTolerance
	lenient.Fail = Rise(math.Inf(1))
	if comparison := Runs(before, after, lenient); len(comparison.Regressions) > 0 || len(comparison.Notes) != 1 {
		t.Errorf("with --latency-fail off: %+v", comparison)
	}
	if after.Tests[0].Quarantine = "slow"; alarms(before, after) {
		t.Error("a test in quarantine was a regression")
	}
}
