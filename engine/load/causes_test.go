package load

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpe2e/engine/result"
)

// pooled calls a healthy tool, then one that needs one of 4 connections for 50ms, and so can do 80 calls a second.
func pooled() script {
	var pool atomic.Pointer[chan struct{}] // It must be made under the fake clock.
	return func(u *fakeUser) *result.Failure {
		pool.CompareAndSwap(nil, new(make(chan struct{}, 4)))
		_ = u.call("healthy", 30*ms, "")
		began := time.Now()
		*pool.Load() <- struct{}{}
		time.Sleep(50 * ms)
		<-*pool.Load()
		u.Call(Call{Tool: "pooled", Took: time.Since(began)})
		return nil
	}
}

func wantBend(t *testing.T, curves []result.Curve, least, most float64) {
	t.Helper()
	if len(curves) != 2 || curves[0].Tool != "pooled" || curves[0].Bend == nil || curves[1].Bend != nil {
		t.Fatalf("got curves %+v, want a bend in pooled alone", curves)
	}
	if bend := curves[0].Bend; bend.Load < least || bend.Load > most || math.Abs(bend.FromMs-50) > 5 {
		t.Errorf("got bend %+v, want one from 50ms at a load of %v to %v", *bend, least, most)
	}
}

func TestTheToolThatSaturatesIsNamedWithItsLoad(t *testing.T) {
	wantBend(t, runLoad(t, Plan{VUs: 30, Ramp: 30 * sec, Duration: 2 * sec}, pooled()).Report.Curves, 6, 8)
	// The users run out, so that starts wait, and the healthy tool is called first.
	wantBend(t, runLoad(t, Plan{VUs: 30, Rate: 150, Ramp: 30 * sec, Duration: 2 * sec}, pooled()).Report.Curves, 72, 88)
	for _, plan := range []Plan{{Rate: 70, Ramp: 30 * sec}, {VUs: 30}} {
		for _, curve := range runLoad(t, plan, pooled()).Report.Curves {
			if curve.Bend != nil || plan.Ramp == 0 {
				t.Errorf("%+v: got curve %+v", plan, curve)
			}
		}
	}
}

func TestACapacitySearchNamesTheToolThatSaturates(t *testing.T) {
	search, err := Search{Plan: withGroup(Plan{Duration: 3 * sec, Rules: rules("p95 < 100ms")}), MaxRate: 120}.Resolve(Limits{})
	if err != nil {
		t.Fatal(err)
	}
	trialRun{}.within(t, pooled(), func(ctx context.Context, hooks Hooks) {
		wantBend(t, Capacity(ctx, search, hooks).Report.Curves, 72, 82)
	})
}

func TestChanceMakesNoBend(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func(reading int) float64{
		"skewed":      func(int) float64 { return 100 * math.Exp(1.5*random.NormFloat64()) },
		"half cached": func(int) float64 { return 1 + 300*float64(random.IntN(2)) },
		"cold start":  func(reading int) float64 { return 5 + 500/float64(1+reading) },
		"last stall":  func(reading int) float64 { return 5 + 500*float64(reading/29) },
	} {
		var bends int
		for range 100 {
			var readings []reading
			for i := range 30 {
				var traffic toolTraffic
				for range 1 + i {
					traffic.add(&sample{took: time.Duration(draw(i) * float64(ms))})
				}
				readings = append(readings, reading{level: float64(i + 1), snapshots: 1, tools: map[string]toolPoint{"a": traffic.pack()}})
			}
			if curvesOf(readings, false)[0].Bend != nil {
				bends++
			}
		}
		if bends > 0 {
			t.Errorf("%s: %d of 100 curves bent", name, bends)
		}
	}
}

// numbered makes a call that is slower for each row, and that every tenth row tolerates the failure of.
func numbered(u *fakeUser) *result.Failure {
	call := Call{Tool: "get", Took: time.Duration(u.Row+1) * ms / 10, Arguments: fmt.Appendf(nil, `{"n":%d}`, u.Row)}
	if u.Row%10 == 0 {
		call.Kind, call.Message, call.Expected, call.Tolerated = result.KindToolError, "locked", true, true
	}
	if u.Row == 50 {
		call.TraceID = "abc"
	}
	time.Sleep(call.Took)
	u.Call(call)
	clear(call.Arguments)
	return nil
}

func TestCallsAreSampledAlikeOnWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan, err := Plan{
			Groups: []Group{{Name: "a", UsesRows: true}}, Rows: 2000, DataOrder: OrderUnique, Iterations: 2000, VUs: 100, Ramp: sec, EveryCall: true,
			Rules: rules("tolerated_rate < 5%", "group:a|tolerated_errors == 200", "stage:hold tool:get|max <= 2s"),
		}.Resolve(Limits{})
		if err != nil {
			t.Fatal(err)
		}
		newUser := func(ctx context.Context, _ int) User {
			return &fakeUser{ctx: ctx, script: numbered, open: new(atomic.Int64)}
		}
		for name, hooks := range map[string]Hooks{"one process": {NewUser: newUser}, "workers": {Fleet: localFleet{size: 3, newUser: newUser}}} {
			seen := map[string]int{}
			hooks.Calls = func(_ string, calls []result.LoadCall) {
				for _, call := range calls {
					seen[call.Arguments]++
				}
			}
			o := Run(t.Context(), plan, hooks)
			var slowest []string
			for _, call := range o.Report.SlowestCalls {
				slowest = append(slowest, call.Arguments[5:9])
			}
			var calls, errors int64
			for _, point := range o.Report.Series {
				calls, errors = calls+point.Tools["get"].Calls, errors+point.Tools["get"].Errors
				if want := o.Report.StartedAt.Add(time.Duration(point.EndMs) * ms); point.Time.Sub(want).Abs() > 2*ms {
					t.Errorf("%s: got time %v, want %v", name, point.Time, want)
				}
			}
			failed := o.Report.FailedCalls
			got := []any{len(seen), strings.Join(slowest, " "), len(failed), failed[0].Arguments + failed[0].Message + failed[0].TraceID, calls, errors, verdicts(o)}
			want := []any{2000, "1999 1998 1997 1996 1995 1994 1993 1992 1991 1990", 1, `{"n":50}lockedabc`, int64(2000), int64(200), "false 10% of calls; true 200; true 200ms"}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s:\n%s", name, diff)
			}
		}
	})
}

func TestToleratedErrorsWarnUnlessARuleCoversThem(t *testing.T) {
	run := func(texts ...string) *Outcome {
		return runLoad(t, Plan{Groups: []Group{{Name: "a", UsesRows: true}}, Rows: 60, Iterations: 60, Rules: rules(texts...)}, numbered)
	}
	warns(t, run("tool:get|error_rate < 1%"), `6 of 60 calls of "get" failed and were tolerated`)
	for _, scope := range []string{"all", "tool:get", "group:a"} {
		warns(t, run(scope+"|tolerated_rate < 20%"))
	}
}

func TestRulesOnTheServersMemoryAndCPU(t *testing.T) {
	// Each call takes 2ms of CPU and leaks some bytes. Garbage adds up to 3 MB, and is collected every 250 calls.
	run := func(leak int64) string {
		var calls atomic.Int64
		usage := func() (time.Duration, int64, bool) {
			n := calls.Load()
			return time.Duration(n) * 2 * ms, 100e6 + n*leak + n%250*12e3, true
		}
		plan := Plan{Duration: 100 * sec, Rules: rules("server|memory < 0.11GB", "server|memory_per_call < 1kB", "memory_growth < 5MiB", "server|cpu < 150%", "server|cpu_per_call < 1ms")}
		o := trialRun{hooks: Hooks{ServerUsage: usage}}.load(t, plan, func(u *fakeUser) *result.Failure {
			defer calls.Add(1)
			return u.call("echo", 10*ms, "")
		})
		near(t, "cpu", o.Report.Server.CPUPercent, 20)
		near(t, "cpu a call", o.Report.Server.CPUPerCallMs, 2)
		if got := *o.Report.Server.MemoryPerCallBytes; math.Abs(got-float64(leak)) > 100 {
			t.Errorf("got %v bytes a call, want %d", got, leak)
		}
		var passed []bool
		for _, threshold := range o.Report.Thresholds {
			passed = append(passed, threshold.Passed)
		}
		return fmt.Sprint(passed)
	}
	equal(t, "without a leak", run(0), "[true true true true false]")
	equal(t, "with a leak", run(2000), "[false false false true false]")
	failsWith(t, runLoad(t, Plan{Rules: rules("server|memory < 1GB")}, takes(sec)).Failure(), result.KindThreshold, "started with spawn()")
}

func TestConnectingHasAScopeAndAHistogram(t *testing.T) {
	var last result.LoadProgress
	hooks := Hooks{Opened: []time.Duration{10 * ms, 2 * sec}, Progress: func(progress result.LoadProgress) { last = progress }}
	o := trialRun{hooks: hooks}.load(t, Plan{Duration: sec, Rules: rules("connect|p95 < 1s", "connect|error_rate < 1%")}, takes(100*ms))
	equal(t, "verdicts", verdicts(o), "false 2000ms; true 0% of sessions")
	equal(t, "histogram", *last.Interval.SoFar.Connects.Histogram, result.Histogram{UpTo: [...]int64{0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2}, Count: 2, SumSeconds: 2.01})
}
