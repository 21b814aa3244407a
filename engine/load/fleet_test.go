package load

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"mcpe2e/engine/result"
)

// localFleet runs shares in this process, with plans and intervals passed through JSON.
type localFleet struct {
	size    int
	newUser func(context.Context, int) User
	// stagger is how long after the one before each share begins.
	stagger time.Duration
}

func (f localFleet) Size() int { return f.size }

func viaJSON[T any](value T) (arrived T) {
	encoded, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(encoded, &arrived)
	}
	if err != nil {
		panic(err)
	}
	return arrived
}

func (f localFleet) Start(ctx context.Context, shares []Plan) (<-chan Dispatch, error) {
	dispatches := make(chan Dispatch)
	var running sync.WaitGroup
	for i, share := range shares {
		running.Go(func() {
			time.Sleep(time.Duration(i) * f.stagger)
			hooks := Hooks{NewUser: f.newUser, Send: func(interval *Interval) { dispatches <- Dispatch{Share: i, Interval: viaJSON(interval)} }}
			end := Dispatch{Share: i}
			if share = viaJSON(share); len(share.Scenarios) > 0 {
				end.Stop = RunScenarios(ctx, share.Scenarios, slices.Repeat([]Hooks{hooks}, len(share.Scenarios))).Stop
			} else {
				Run(ctx, share, hooks)
			}
			dispatches <- end
		})
	}
	go func() {
		running.Wait()
		close(dispatches)
	}()
	return dispatches, nil
}

// rowUser takes a time, and has an outcome, that depend only on its row.
type rowUser struct{}

func (rowUser) Close() {}

func (rowUser) Iterate(it *Iteration) *result.Failure {
	took := time.Duration(1+it.Row*it.Row%997) * 137 * time.Microsecond
	time.Sleep(took)
	if it.Row%50 == 7 {
		it.Call(Call{Tool: "echo", Took: took, Kind: result.KindToolError})
		return result.Failf(result.KindToolError, "refused")
	}
	it.Call(Call{Tool: "echo", Took: took})
	return nil
}

func TestWorkersMeasureWhatOneProcessDoes(t *testing.T) {
	rule, _ := ParseRule("all", "error_rate < 5%")
	for name, plan := range map[string]Plan{
		"users": {VUs: 10, Iterations: 2000},
		"rate":  {Rate: 100, Ramp: 4 * time.Second, Duration: 18 * time.Second, VUs: 100},
	} {
		synctest.Test(t, func(t *testing.T) {
			plan.Groups = []Group{{Name: "a", Weight: 1, UsesRows: true}, {Name: "b", Weight: 2, UsesRows: true}}
			plan.Rows, plan.DataOrder, plan.Rules = 2000, OrderUnique, []Rule{rule}
			plan, err := plan.Resolve(Limits{})
			if err != nil {
				t.Fatal(err)
			}
			newUser := func(context.Context, int) User { return rowUser{} }
			one := Run(t.Context(), plan, Hooks{NewUser: newUser}).Report
			many := Run(t.Context(), plan, Hooks{Fleet: localFleet{size: 3, newUser: newUser}}).Report

			figures := func(report *result.Load) []float64 {
				var charted int64
				for _, point := range report.Series {
					charted += point.Calls
				}
				return []float64{float64(report.Count), float64(charted), float64(report.Errors), float64(report.Groups["a"].Count), *report.MinMs, *report.P50Ms, *report.P95Ms, *report.P99Ms, *report.MaxMs}
			}
			if diff := cmp.Diff(figures(one), figures(many)); diff != "" || !many.Passed || len(many.Workers) != 3 {
				t.Errorf("%s: passed %v on %d workers\n%s", name, many.Passed, len(many.Workers), diff)
			}
		})
	}
}

func TestSharesDealEveryUserOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := Plan{Groups: []Group{{Weight: 1}}, VUs: rapid.IntRange(1, 200).Draw(t, "users"), Duration: time.Second}
		dealt := map[int]int{}
		for _, part := range plan.split(rapid.IntRange(1, 50).Draw(t, "workers"), newRowDealer(plan)) {
			for nth := range part.Share.Of(plan.VUs) {
				dealt[part.Share.VU(nth)]++
			}
		}
		for vu := 1; vu <= plan.VUs; vu++ {
			if dealt[vu] != 1 || len(dealt) != plan.VUs {
				t.Fatalf("dealt %v", dealt)
			}
		}
	})
}

// onTwoWorkers runs two users for five seconds, and lets most iterations fail.
func onTwoWorkers(t *testing.T, stagger time.Duration, hooks Hooks, work script) *Outcome {
	rule, _ := ParseRule("all", "error_rate <= 100%")
	plan, err := Plan{Groups: []Group{{Name: "a"}}, VUs: 2, Duration: 5 * sec, Rules: []Rule{rule}}.Resolve(Limits{})
	if err != nil {
		t.Fatal(err)
	}
	hooks.Fleet = localFleet{size: 2, stagger: stagger, newUser: func(ctx context.Context, vu int) User {
		return &fakeUser{ctx: ctx, vu: vu, script: work, open: new(atomic.Int64)}
	}}
	return Run(t.Context(), plan, hooks)
}

func TestSharesThatDidNotRunTogetherGiveNoVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if o := onTwoWorkers(t, sec, Hooks{}, takes(100*ms)); !o.Report.Passed {
			t.Errorf("a second apart: %v", o.Failure())
		}
		if o := onTwoWorkers(t, 5*sec, Hooks{}, takes(100*ms)); !o.Void() || o.Failure().Kind != result.KindWorker {
			t.Errorf("one after the other: %v", o.Failure())
		}
	})
}

func TestAScriptIsBrokenOnlyIfItSucceedsOnNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for slipping, wantVoid := range map[int]bool{1: false, 2: true} {
			o := onTwoWorkers(t, 0, Hooks{}, func(u *fakeUser) *result.Failure {
				if u.vu <= slipping {
					return u.call("echo", sec, result.KindScript)
				}
				return u.call("echo", sec, "")
			})
			if o.Void() != wantVoid || o.Report.Passed == wantVoid {
				t.Errorf("%d of 2 users slip: %v", slipping, o.Failure())
			}
		}
	})
}

func TestTheCoordinatorsOwnServerIsMetered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hooks := Hooks{ServerUsage: func() (time.Duration, int64, bool) { return 0, 7 << 20, true }}
		if got := onTwoWorkers(t, 0, hooks, takes(100*ms)).judge.series.points[0].server; !got.known || got.memory != 7<<20 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAWorkerThatFinishesEarlyHidesNoLeak(t *testing.T) {
	plan := Plan{Groups: []Group{{Weight: 1}}, VUs: 2, Iterations: 100}
	c := &coordinator{judge: newJudge(plan), tick: time.Second, shares: make([]shareState, 2), merged: newSnapshot(), server: newServerGauge(Hooks{})}
	// The first worker's server is exiting at its third reading. The second worker's keeps growing.
	for share, readings := range [][]int64{{100, 110, 5}, {100, 110, 120, 130, 140}} {
		for i, memory := range readings {
			interval := &Interval{To: time.Duration(i+1) * time.Second, Server: &packedUsage{Memory: memory}}
			c.shares[share].waiting = append(c.shares[share].waiting, interval)
		}
		c.shares[share].ended = true
	}
	for slot := range int64(5) {
		c.mergeSlot(slot + 1)
	}
	points := c.judge.series.points
	if got := points[len(points)-1].server.memory; got != 110+140 {
		t.Errorf("the last reading is %d, want 250", got)
	}
}

func TestSharesDealEveryStartOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := Plan{Groups: []Group{{Weight: 1}}, VUs: rapid.IntRange(1, 40).Draw(t, "users"), Iterations: rapid.Int64Range(1, 200).Draw(t, "starts")}
		var dealt []int64
		for _, part := range plan.split(rapid.IntRange(1, 9).Draw(t, "workers"), newRowDealer(plan)) {
			for nth := range part.Share.startsOf(plan.Iterations, plan.VUs) {
				dealt = append(dealt, part.Share.start(nth, plan.VUs))
			}
		}
		slices.Sort(dealt)
		if n := int64(len(dealt)); n != plan.Iterations || dealt[n-1] != n-1 || len(slices.Compact(dealt)) != int(n) {
			t.Fatalf("dealt %v", dealt)
		}
	})
}

func TestUnevenSharesKeepTheRateAndTheMix(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := func(plan Plan, workers int) *result.Load {
			plan.Groups = []Group{{Name: "a", Weight: 9}, {Name: "b", Weight: 1}}
			plan, err := plan.Resolve(Limits{})
			if err != nil {
				t.Fatal(err)
			}
			return Run(t.Context(), plan, Hooks{Fleet: localFleet{size: workers, newUser: func(ctx context.Context, _ int) User {
				return &fakeUser{ctx: ctx, script: takes(100 * ms), open: new(atomic.Int64)}
			}}}).Report
		}
		if got := run(Plan{VUs: 3, Rate: 24, Duration: 3 * sec}, 2); got.Dropped != 0 || got.Iterations != 72 {
			t.Errorf("3 users on 2 workers: %d iterations, %d dropped", got.Iterations, got.Dropped)
		}
		if got := run(Plan{VUs: 10, Duration: 50 * ms}, 10); got.Groups["a"].Count != 9 || got.Groups["b"].Count != 1 {
			t.Errorf("one iteration a worker: a ran %d times, b %d", got.Groups["a"].Count, got.Groups["b"].Count)
		}
	})
}
