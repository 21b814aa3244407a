package load

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"mcpe2e/engine/result"
)

func TestFixedUsersMeasureAKnownDelay(t *testing.T) {
	var progress []result.LoadProgress
	hooks := Hooks{Progress: func(p result.LoadProgress) { progress = append(progress, p) }}
	o := trialRun{hooks: hooks}.load(t, Plan{VUs: 5}, takes(100*ms))
	failsWith(t, o.Failure(), "", "")
	warns(t, o)
	r := o.Report
	equal(t, "calls", r.Count, 500)
	equal(t, "iterations", r.Iterations, 500)
	equal(t, "rps", r.RPS, 50)
	equal(t, "duration", r.DurationMs, 10_000)
	for _, got := range []*float64{r.MinMs, r.MeanMs, r.P50Ms, r.P99Ms, r.MaxMs, r.Tools["echo"].P95Ms, o.Percentile("group:main", 99.9)} {
		equal(t, "time", *got, 100)
	}
	equal(t, "distribution", fmt.Sprint(r.Distribution), "[{100 500}]")
	equal(t, "points", len(r.Series), 10)
	last := progress[len(progress)-1]
	equal(t, "calls in the last progress", last.Calls, 500)
	equal(t, "calls of the tool in it", last.Interval.SoFar.Tools["echo"].Count, 500)
	equal(t, "users in it", last.Interval.VUs, 5)
}

func TestIterationsEndTheLoadWithoutALastThink(t *testing.T) {
	o := runLoad(t, Plan{Iterations: 3, Think: Think{sec, sec}}, takes(100*ms))
	equal(t, "iterations", o.Report.Iterations, 3)
	equal(t, "duration", o.Report.DurationMs, 2300)
	near(t, "rps", &o.Report.RPS, 3/2.3)
	near(t, "the group's time", o.Report.Groups["main"].MaxMs, 100)

	o = runLoad(t, Plan{Iterations: 7, VUs: 20, Ramp: time.Minute}, takes(ms))
	equal(t, "iterations with users to spare", o.Report.Iterations, 7)
	equal(t, "duration with users to spare", o.Report.DurationMs, 7)
}

func TestIterationsPastTheTimeLimitFail(t *testing.T) {
	o := trialRun{limits: Limits{MaxDuration: 5 * sec}}.load(t, Plan{Iterations: 100}, takes(sec))
	failsWith(t, o.Failure(), result.KindConfig, "--max-duration")
	equal(t, "iterations", o.Report.Iterations, 5)
	equal(t, "errors", o.Report.Errors, 0)
}

func TestRampIsInTheFiguresButNotInTheRate(t *testing.T) {
	r := runLoad(t, Plan{VUs: 4, Ramp: 4 * sec, Duration: 2 * sec}, takes(100*ms)).Report
	equal(t, "calls", r.Count, 60+50+40+30)
	equal(t, "rps", r.RPS, 40)
}

func TestStagesSendUsersAwayAndBringThemBack(t *testing.T) {
	var mu sync.Mutex
	var starts []string
	plan := Plan{Stages: []Stage{{0, 2, ""}, {2 * sec, 2, ""}, {0, 1, ""}, {2 * sec, 1, ""}, {0, 2, ""}, {sec, 2, ""}}}
	r := runLoad(t, plan, func(u *fakeUser) *result.Failure {
		if mu.Lock(); u.vu == 2 {
			starts = append(starts, fmt.Sprint(u.Number, "@", u.now()))
		}
		mu.Unlock()
		return u.call("echo", sec, "")
	}).Report
	equal(t, "starts of user 2", fmt.Sprint(starts), "[0@0s 1@1s 2@4s]")
	equal(t, "rps", r.RPS, 8.0/5)
}

func TestGracefulStop(t *testing.T) {
	for name, plan := range map[string]Plan{
		"users":     {Duration: sec},
		"rate":      {Duration: sec, Rate: 1},
		"ramp-down": {Stages: []Stage{{0, 1, ""}, {sec, 1, ""}, {0, 0, ""}, {time.Minute, 0, ""}}},
	} {
		t.Run(name, func(t *testing.T) {
			plan.GracefulStop = new(2 * sec)
			failsWith(t, runLoad(t, plan, takes(2900*ms)).Failure(), "", "")

			o := runLoad(t, plan, takes(time.Hour))
			failsWith(t, o.Failure(), result.KindTimeout, "graceful_stop")
			near(t, "the time of what was cut off", o.Report.MaxMs, 3000)

			plan.Rules = rules("error_rate <= 100%")
			failsWith(t, runLoad(t, plan, takes(time.Hour)).Failure(), result.KindThreshold, "no iteration was completed")
		})
	}
}

func TestWarmupIsLeftOutButItsFailuresCount(t *testing.T) {
	coldStart := func(kind result.Kind) script {
		return func(u *fakeUser) *result.Failure {
			if u.Number == 0 {
				return u.call("echo", sec, kind)
			}
			return u.call("echo", 100*ms, "")
		}
	}
	plan := Plan{Warmup: 2 * sec, Duration: 3 * sec}
	r := runLoad(t, plan, coldStart("")).Report
	equal(t, "calls", r.Count, 30)
	equal(t, "max", *r.MaxMs, 100)
	equal(t, "rps", r.RPS, 10)
	equal(t, "points of warm-up", slices.IndexFunc(r.Series, func(i result.Interval) bool { return !i.Warmup }), 8)

	o := runLoad(t, plan, coldStart(result.KindTimeout))
	failsWith(t, o.Failure(), result.KindTimeout, "1 of 31")
	equal(t, "max after a timeout in the warm-up", *o.Report.MaxMs, 100)

	failsWith(t, runLoad(t, Plan{Warmup: sec, Iterations: 2}, takes(ms)).Failure(), result.KindThreshold, "after the warm-up")
}

func TestThinkingUsersDoNotStartInLockstep(t *testing.T) {
	r := runLoad(t, Plan{VUs: 2000, Duration: 3 * sec, Think: Think{990 * ms, 990 * ms}}, takes(10*ms)).Report
	equal(t, "calls", r.Count, 6000)
	for _, point := range r.Series {
		if point.RPS < 1800 || point.RPS > 2200 {
			t.Errorf("at %vms: %v calls a second, want about 2000", point.EndMs, point.RPS)
		}
	}
}

func TestADeadServerIsNotHammeredAndRecoveryIsSeen(t *testing.T) {
	o := runLoad(t, Plan{VUs: 2}, func(u *fakeUser) *result.Failure {
		if u.now() < 5*sec {
			u.Connected(0, result.KindConnect)
			return result.Failf(result.KindConnect, "refused")
		}
		return u.call("echo", 10*ms, "")
	})
	failsWith(t, o.Failure(), result.KindConnect, "refused")
	warns(t, o, "understates the outage")
	if r := o.Report; r.Errors > 60 || r.Count < 900 || r.Connects.Errors != r.Errors {
		t.Errorf("got %d errors, %d failed connects and %d calls", r.Errors, r.Connects.Errors, r.Count)
	}
}

func TestAnInterruptStopsAtOnceAndBlamesNobody(t *testing.T) {
	for _, plan := range []Plan{{VUs: 3}, {Rate: 30, VUs: 3}, {VUs: 3, Ramp: time.Minute}, {Iterations: 99}} {
		o := trialRun{interruptAt: 1500 * ms}.load(t, plan, takes(sec))
		failsWith(t, o.Failure(), result.KindCancelled, "interrupted")
		r := o.Report
		equal(t, "duration", r.DurationMs, 1500)
		equal(t, "errors", r.Errors+r.CallErrors+r.Dropped, 0)
		if r.Count == 0 || r.RPS == 0 {
			t.Errorf("%+v: what was done is not reported", plan)
		}
	}
}

func TestDataOrders(t *testing.T) {
	rowsOf := func(plan Plan) (rows []int, failure *result.Failure) {
		var mu sync.Mutex
		plan.Groups = []Group{{Name: "a", Weight: 1, UsesRows: true}, {Name: "b", Weight: 1, UsesRows: true}}
		o := runLoad(t, plan, func(u *fakeUser) *result.Failure {
			mu.Lock()
			rows = append(rows, u.Row)
			mu.Unlock()
			if plan.DataOrder == OrderPerVU && u.Row != u.vu-1 {
				return result.Failf(result.KindAssertion, "user %d got row %d", u.vu, u.Row)
			}
			return u.call("echo", ms, "")
		})
		return rows, o.Failure()
	}
	rows, _ := rowsOf(Plan{Rows: 3, Iterations: 7})
	equal(t, "cycle", fmt.Sprint(rows), "[0 1 2 0 1 2 0]")

	rows, failure := rowsOf(Plan{Rows: 6, Iterations: 6, VUs: 3, DataOrder: OrderUnique})
	failsWith(t, failure, "", "")
	equal(t, "unique", fmt.Sprint(slices.Sorted(slices.Values(rows))), "[0 1 2 3 4 5]")
	_, failure = rowsOf(Plan{Rows: 6, DataOrder: OrderUnique})
	failsWith(t, failure, result.KindData, "used up the 6 rows")

	_, failure = rowsOf(Plan{Rows: 4, Iterations: 40, VUs: 4, DataOrder: OrderPerVU})
	failsWith(t, failure, "", "")

	random := func(seed int64) string {
		rows, _ := rowsOf(Plan{Rows: 1000, Iterations: 9, DataOrder: OrderRandom, Seed: seed})
		return fmt.Sprint(rows)
	}
	equal(t, "the same seed", random(1), random(1))
	equal(t, "another seed gives the same", random(1) == random(2), false)
}

func TestGroupsHaveTheirOwnShareRowsAndThink(t *testing.T) {
	var seen []string
	plan := Plan{Iterations: 4, Rows: 9, Groups: []Group{
		{Name: "a", Weight: 75, UsesRows: true, Rows: 2, Think: &Think{sec, sec}}, {Name: "b", Weight: 25}, {Name: "off"},
	}}
	o := runLoad(t, plan, func(u *fakeUser) *result.Failure {
		seen = append(seen, fmt.Sprintf("%d:%d@%v", u.Group, u.Row, u.now()))
		return nil
	})
	equal(t, "turns", fmt.Sprint(seen), "[0:0@0s 0:1@1s 1:-1@2s 0:0@2s]")
	equal(t, "asked", o.Report.Groups["b"].ShareAsked, 0.25)
	equal(t, "achieved", o.Report.Groups["b"].ShareAchieved, 0.25)
	warns(t, o)

	plan.Iterations = 1
	warns(t, runLoad(t, plan, takes(ms)), `group "b" never ran`)
}

func TestUsersInALongPauseHaveNoGoroutine(t *testing.T) {
	const users = 3000
	for _, plan := range []Plan{{}, {Rate: users / 10}} {
		plan.VUs, plan.Duration, plan.Think = users, 30*sec, Think{9 * sec, 9 * sec}
		before, most := runtime.NumGoroutine(), 0
		hooks := Hooks{Progress: func(result.LoadProgress) { most = max(most, runtime.NumGoroutine()) }}
		r := trialRun{hooks: hooks}.load(t, plan, takes(ms)).Report
		if most-before > users/10 || r.Count < 3*users {
			t.Errorf("at rate %v: %d users made %d calls on %d goroutines", plan.Rate, users, r.Count, most-before)
		}
	}
}

func TestBackOffFollowsRetryAfter(t *testing.T) {
	limited := func(retryAfter time.Duration) script {
		return func(u *fakeUser) *result.Failure {
			failure := u.call("echo", 500*ms, result.KindRateLimited)
			failure.RetryAfter = retryAfter
			return failure
		}
	}
	equal(t, "calls without back-off", runLoad(t, Plan{}, limited(2*sec)).Report.Count, 20)
	equal(t, "calls with it", runLoad(t, Plan{BackOff: true}, limited(2*sec)).Report.Count, 4)
	equal(t, "calls where no pause is named", runLoad(t, Plan{BackOff: true}, limited(0)).Report.Count, 7)
}
