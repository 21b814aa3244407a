package load

import (
	"fmt"
	"testing"

	"mcpe2e/engine/result"
)

func TestAFixedRateIsHeldWithFewUsers(t *testing.T) {
	o := runLoad(t, Plan{Rate: 100}, takes(45*ms))
	failsWith(t, o.Failure(), "", "")
	warns(t, o)
	equal(t, "calls", o.Report.Count, 1000)
	equal(t, "p99", *o.Report.P99Ms, 45)
	near(t, "rps", &o.Report.RPS, 100)
	equal(t, "sizing", *o.Report.Sizing, result.Sizing{PeakVUs: 5, VUsNeeded: 5, Enough: true})
}

func TestRampsAndStagesShapeTheRate(t *testing.T) {
	equal(t, "ramp", runLoad(t, Plan{Rate: 100, Ramp: 4 * sec, Duration: sec}, takes(ms)).Report.Count, 300)

	r := runLoad(t, Plan{Rate: 1, Stages: []Stage{{5 * sec, 0, ""}, {0, 20, ""}, {5 * sec, 20, ""}, {10 * sec, 0, ""}}}, takes(ms)).Report
	equal(t, "stages", r.Count, 200)
	equal(t, "rps", r.RPS, 10)
	equal(t, "calls in the pause", r.Series[3].Calls, 0)
	equal(t, "calls on the plateau", r.Series[7].Calls, 20)
}

func TestStagesThatStayBelowTheRateWarn(t *testing.T) {
	stages := []Stage{{sec, 20, ""}, {sec, 20, ""}}
	warns(t, runLoad(t, Plan{Rate: 100, Stages: stages}, takes(ms)), "reached only 20 iterations a second, not rate = 100")
	warns(t, runLoad(t, Plan{Rate: 20, Stages: stages}, takes(ms)))
	warns(t, runLoad(t, Plan{Rate: 1, Stages: stages}, takes(ms)))
}

func TestAServerFrozenForHalfTheRunShowsInP75(t *testing.T) {
	for _, vus := range []int{1, 1000} {
		o := runLoad(t, Plan{Rate: 100, VUs: vus}, func(u *fakeUser) *result.Failure {
			if now := u.now(); now >= 2*sec && now < 7*sec {
				return u.call("echo", 7*sec-now, "")
			}
			return u.call("echo", 0, "")
		})
		equal(t, "calls", o.Report.Count, 1000)
		for _, scope := range []string{"all", "tool:echo", "group:main"} {
			near(t, scope, o.Percentile(scope, 75), 2500)
		}
	}
}

func TestAWaitIsAddedToTheFirstCallOnly(t *testing.T) {
	r := runLoad(t, Plan{Rate: 10, VUs: 1, Iterations: 2}, func(u *fakeUser) *result.Failure {
		_ = u.call("first", 200*ms, "")
		return u.call("second", 200*ms, "")
	}).Report
	equal(t, "first", *r.Tools["first"].MaxMs, 500)
	equal(t, "second", *r.Tools["second"].MaxMs, 200)
	equal(t, "iteration", *r.Groups["main"].MaxMs, 700)
}

func TestDrops(t *testing.T) {
	plan := Plan{Rate: 10, VUs: 2}
	o := runLoad(t, plan, takes(1010*ms))
	failsWith(t, o.Failure(), result.KindThreshold, "80 of 100 starts were dropped")
	equal(t, "sizing", *o.Report.Sizing, result.Sizing{PeakVUs: 2, VUsNeeded: 13})
	warns(t, o, "it takes about 13")

	plan.StartTimeout = 500 * ms
	r := runLoad(t, plan, takes(1010*ms)).Report
	equal(t, "starts", r.Iterations+r.Dropped, 100)
	if *r.MaxMs > 1510 || r.Series[2].Dropped == 0 {
		t.Errorf("starts waited past their timeout: max %vms, %d dropped in the third second", *r.MaxMs, r.Series[2].Dropped)
	}

	for rule, kind := range map[string]result.Kind{
		"dropped <= 80": "", "dropped < 80": result.KindThreshold, "dropped <= 80%": "", "dropped < 79%": result.KindThreshold,
		"error_rate <= 100%": result.KindThreshold,
	} {
		failsWith(t, runLoad(t, Plan{Rate: 10, VUs: 2, Rules: rules(rule)}, takes(1010*ms)).Failure(), kind, "dropped")
	}
}

func TestWorkThatEndsAfterTheHoldIsNotThroughput(t *testing.T) {
	r := runLoad(t, Plan{Rate: 10, VUs: 100}, func(u *fakeUser) *result.Failure {
		return u.call("echo", u.now()+ms, "") // A queue that is served at half the rate.
	}).Report
	equal(t, "calls", r.Count, 100)
	equal(t, "rps", r.RPS, 5)
}

func TestUsersWithRowsOfTheirOwnTakeTurns(t *testing.T) {
	plan := Plan{Rate: 100, VUs: 20, Duration: sec, Rows: 20, DataOrder: OrderPerVU, Groups: []Group{{Name: "a", UsesRows: true}}}
	var uses [20]int
	o := runLoad(t, plan, func(u *fakeUser) *result.Failure {
		uses[u.Row]++
		return u.call("echo", ms, "")
	})
	for row, count := range uses {
		equal(t, fmt.Sprint("uses of row ", row), count, 5)
	}
	equal(t, "sizing", *o.Report.Sizing, result.Sizing{PeakVUs: 1, VUsNeeded: 1, Enough: true})
}
