package load

import (
	"context"
	"slices"
	"testing"
	"time"

	"mcpe2e/engine/result"
)

// eachPlace runs scenarios in this process and on two workers, and passes check the outcomes and the time taken.
func eachPlace(t *testing.T, plans []Plan, s script, check func(*testing.T, Outcomes, time.Duration)) {
	t.Helper()
	for i := range plans {
		plans[i] = withGroup(plans[i])
	}
	plans, err := ResolveScenarios(plans, Limits{})
	if err != nil {
		t.Fatal(err)
	}
	for place, workers := range map[string]int{"here": 0, "on workers": 2} {
		t.Run(place, func(t *testing.T) {
			trialRun{}.within(t, s, func(ctx context.Context, hooks Hooks) {
				if workers > 0 {
					hooks = Hooks{Fleet: localFleet{size: workers, newUser: hooks.NewUser}}
				}
				began := time.Now()
				check(t, RunScenarios(ctx, plans, slices.Repeat([]Hooks{hooks}, len(plans))), time.Since(began))
			})
		})
	}
}

func TestScenariosHaveTheirOwnShapeStartAndRules(t *testing.T) {
	plans := []Plan{
		{Name: "steady", VUs: 3, Duration: 10 * sec, Rules: rules("p50 < 150ms")},
		{Name: "rush", Rate: 50, Start: 4 * sec, Duration: 2 * sec, Rules: rules("p50 < 150ms")},
		{Name: "once", Iterations: 1},
	}
	slowInTheRush := func(u *fakeUser) *result.Failure {
		if now := u.now(); now >= 4*sec && now < 6*sec {
			return u.call("echo", 200*ms, "")
		}
		return u.call("echo", 100*ms, "")
	}
	eachPlace(t, plans, slowInTheRush, func(t *testing.T, o Outcomes, took time.Duration) {
		failsWith(t, o.Failure(), result.KindThreshold, `scenario "rush": threshold "p50 < 150ms" is broken`)
		steady, rush, once := o.Each[0].Report, o.Each[1].Report, o.Each[2].Report
		equal(t, "time taken", took, 10*sec)
		equal(t, "the others passed", steady.Passed && once.Passed && !o.Void(), true)
		equal(t, "calls", [3]int64{steady.Count, rush.Count, once.Count}, [3]int64{3 * 90, 100, 1})
		equal(t, "fastest call of the rush", *rush.MinMs, 200)
	})
}

func TestAScenarioThatStopsEarlyStopsTheOthers(t *testing.T) {
	for kind, void := range map[result.Kind]bool{result.KindToolError: false, result.KindData: true} {
		plans := []Plan{
			{Name: "long", Duration: time.Hour},
			{Name: "late", Start: time.Hour},
			{Name: "broken", Start: sec, AbortOnFail: true, Rows: 1, Groups: []Group{{Name: "a", UsesRows: true}}},
		}
		failsWithARow := func(u *fakeUser) *result.Failure {
			if u.Row >= 0 {
				return u.call("echo", 100*ms, kind)
			}
			return u.call("echo", 100*ms, "")
		}
		eachPlace(t, plans, failsWithARow, func(t *testing.T, o Outcomes, took time.Duration) {
			failsWith(t, o.Failure(), kind, `scenario "broken": `)
			equal(t, "void", o.Void(), void)
			equal(t, "stopped at once", took < 3*sec, true)
			equal(t, "another passed", o.Each[0].Report.Passed || o.Each[1].Report.Passed, false)
		})
	}
}

func TestLimitsApplyToScenariosAsAWhole(t *testing.T) {
	limits := Limits{MaxVUs: 10, MaxDuration: time.Minute}
	plans := []Plan{withGroup(Plan{Name: "a", VUs: 6}), withGroup(Plan{Name: "b", VUs: 6, Start: 55 * sec})}
	_, err := ResolveScenarios(plans, limits)
	failsWith(t, failureOf(err), result.KindConfig, `scenario "b": the load would last 1m5s`)
	_, err = ResolveScenarios(plans, Limits{MaxVUs: 10})
	failsWith(t, failureOf(err), result.KindConfig, "12 users in all")

	plans, _ = ResolveScenarios(plans, Limits{})
	_, err = Plan{Scenarios: plans}.Within(Limits{MaxVUs: 10})
	failsWith(t, failureOf(err), result.KindWorker, "12 users")
	_, err = Plan{Scenarios: plans}.Within(limits)
	failsWith(t, failureOf(err), result.KindWorker, "1m5s")
}
