package load

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"mcpe2e/engine/result"
)

func TestFiguresByScope(t *testing.T) {
	o := runLoad(t, Plan{Iterations: 4}, func(u *fakeUser) *result.Failure {
		u.Step("find")
		if u.Number == 0 {
			time.Sleep(sec)
			u.Connected(sec, "")
		}
		_ = u.call("search", 10*ms, "")
		u.Call(Call{Tool: "probe", Took: ms, Kind: result.KindToolError, Expected: true})
		u.Step("pay")
		failure := u.call("checkout", 30*ms, []result.Kind{"", "", result.KindRPCError, result.KindTimeout}[u.Number])
		if u.Number == 1 {
			failure = result.Failf(result.KindAssertion, "wrong total")
		}
		u.Finish()
		_ = u.call("tidy", sec, "")
		return failure
	})
	show := func(s *result.Stats) string {
		longest := func(times *result.Times) string {
			if times == nil || times.MaxMs == nil {
				return "none"
			}
			return fmt.Sprint(*times.MaxMs)
		}
		return fmt.Sprintf("count %d errors %d rate %v expected %d max %s failed %s", s.Count, s.Errors, s.ErrorRate, s.ExpectedErrors, longest(&s.Times), longest(s.Failed))
	}
	r := o.Report
	equal(t, "all", show(&r.Stats), "count 12 errors 3 rate 0.75 expected 4 max 30 failed 30")
	equal(t, "group", show(&r.Groups["main"].Stats), "count 4 errors 3 rate 0.75 expected 4 max 40 failed 40")
	equal(t, "find", show(r.Steps["find"]), "count 4 errors 0 rate 0 expected 4 max 10 failed none")
	equal(t, "pay", show(r.Steps["pay"]), "count 4 errors 3 rate 0.75 expected 0 max 30 failed 30")
	equal(t, "checkout", show(r.Tools["checkout"]), "count 4 errors 2 rate 0.5 expected 0 max 30 failed 30")
	equal(t, "probe", show(r.Tools["probe"]), "count 4 errors 0 rate 0 expected 4 max none failed 1")
	equal(t, "connects", show(&r.Connects), "count 1 errors 0 rate 0 expected 0 max 1000 failed none")
	equal(t, "tools", len(r.Tools), 3)
	equal(t, "call errors", r.CallErrors, 2)
	equal(t, "kinds", fmt.Sprint(r.ErrorsByKind), "map[assertion:1 rpc_error:1 timeout:1]")
}

func TestSessionsSetUpSideBySideAreTakenOutOnce(t *testing.T) {
	r := runLoad(t, Plan{Iterations: 1}, func(u *fakeUser) *result.Failure {
		var branches sync.WaitGroup
		for range 3 {
			branches.Go(func() {
				time.Sleep(sec)
				u.Connected(sec, "")
				_ = u.call("echo", 20*ms, "")
			})
		}
		branches.Wait()
		return nil
	}).Report
	equal(t, "calls", r.Count, 3)
	equal(t, "iteration", *r.Groups["main"].MaxMs, 20)
}

func TestNamesSamplesAndWarningsAreBounded(t *testing.T) {
	plan := Plan{Iterations: 300, Rules: rules("tool:t299|count == 1")}
	r := runLoad(t, plan, func(u *fakeUser) *result.Failure {
		name := fmt.Sprint("t", u.Number)
		u.Step(name)
		_ = u.call(name, ms, "")
		u.Warn(result.Warnf(result.WarnProtocol, "odd %d", u.Number/2))
		return result.Failf(result.KindAssertion, "wrong %d", u.Number/2)
	}).Report
	equal(t, "tools", len(r.Tools), mostNames+1)
	equal(t, "other steps", r.Steps[otherName].Count, 200)
	equal(t, "the rule on a late tool", r.Thresholds[0].Passed, true)
	equal(t, "warnings", len(r.Warnings), mostWarnings+1)
	equal(t, "second warning", r.Warnings[1].Message, "odd 1")
	equal(t, "samples", fmt.Sprint(r.ErrorSamples), "[{assertion 300 [wrong 0 wrong 1 wrong 2]}]")
}

func TestALongSeriesIsMergedWithoutLoss(t *testing.T) {
	r := runLoad(t, Plan{Duration: 700 * sec, Rate: 2}, func(u *fakeUser) *result.Failure {
		if u.now()%(4*sec) == 0 {
			return u.call("echo", 400*ms, "")
		}
		return u.call("echo", 10*ms, "")
	}).Report
	equal(t, "points", len(r.Series), 175)
	var calls int64
	for _, point := range r.Series {
		calls += point.Calls
		near(t, "p50", point.P50Ms, 10)
		near(t, "p99", point.P99Ms, 400)
	}
	equal(t, "calls", calls, 1400)
}

func TestServerUsageAndLeaks(t *testing.T) {
	for name, c := range map[string]struct {
		megabytes func(second int64) int64
		warnings  []string
	}{
		"leak":     {func(s int64) int64 { return 100 + s/2 + s%10*5 }, []string{"may be leaking"}},
		"sawtooth": {func(s int64) int64 { return 100 + s%100*3 }, nil},
		"settles":  {func(s int64) int64 { return 100 + min(s, 250) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var second int64
			hooks := Hooks{ServerUsage: func() (time.Duration, int64, bool) {
				second++
				return time.Duration(second) * sec / 2, c.megabytes(second) << 20, true
			}}
			o := trialRun{hooks: hooks}.load(t, Plan{Duration: 6 * time.Minute, Rate: 0.1}, takes(ms))
			near(t, "cpu", &o.Report.Series[0].Server.CPUPercent, 50)
			warns(t, o, c.warnings...)
		})
	}
}

// spinning gives the CPU time of a process that keeps every core busy.
func spinning() func() time.Duration {
	var used time.Duration
	return func() time.Duration {
		used += sec * time.Duration(runtime.GOMAXPROCS(0))
		return used
	}
}

func TestGeneratorWarnings(t *testing.T) {
	warns(t, trialRun{hooks: Hooks{ownCPU: spinning()}}.load(t, Plan{}, takes(sec)), "no CPU to spare")
	warns(t, runLoad(t, Plan{Rate: 1}, func(*fakeUser) *result.Failure {
		return result.Failf(result.KindConnect, "socket: too many open files")
	}), "file descriptors")

	j := &judge{total: &snapshot{traffic: traffic{iterations: 1000}, effort: effort{late: 50}}}
	equal(t, "warnings with 5% late", len(j.generatorWarnings()), 0)
	j.total.effort.late++
	equal(t, "warnings with more", len(j.generatorWarnings()), 1)
}

func TestProcessCPUGrowsWithWork(t *testing.T) {
	before, deadline := processCPU(), time.Now().Add(10*sec)
	for processCPU() == before {
		if time.Now().After(deadline) {
			t.Fatal("spinning took no CPU")
		}
	}
}
