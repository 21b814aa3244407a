package load

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpe2e/engine/result"
)

// serial is a server that answers one call at a time, each in 10ms: a hundred a second.
func serial() script { return serialWithTimeout(forever) }

// serialWithTimeout is serial for callers that give up. The server still does their work.
func serialWithTimeout(timeout time.Duration) script {
	var mu sync.Mutex
	var freeAt time.Duration
	return func(u *fakeUser) *result.Failure {
		mu.Lock()
		freeAt = max(freeAt, u.now()) + 10*ms
		took := freeAt - u.now()
		mu.Unlock()
		if took > timeout {
			return u.call("echo", timeout, result.KindTimeout)
		}
		return u.call("echo", took, "")
	}
}

func (r trialRun) search(t *testing.T, search Search, s script) (o *Outcome) {
	t.Helper()
	search.Plan = withGroup(search.Plan)
	if search.Plan.Duration == 0 {
		search.Plan.Duration = 2 * sec
	}
	search, err := search.Resolve(r.limits)
	if err != nil {
		t.Fatal(err)
	}
	r.within(t, s, func(ctx context.Context, hooks Hooks) { o = Capacity(ctx, search, hooks) })
	equal(t, "passed", o.Report.Passed, o.Failure() == nil)
	return o
}

func TestCapacityFindsTheBreakingPoint(t *testing.T) {
	for _, vus := range []int{0, 3} {
		o := trialRun{}.search(t, Search{Plan: Plan{VUs: vus, Rules: rules("p95 < 30ms")}, MaxRate: 700}, serial())
		failsWith(t, o.Failure(), "", "")
		c := o.Report.Capacity
		if c.BreakingRate == nil || c.Rate < 95 || c.Rate > 101 || *c.BreakingRate <= 100 || *c.BreakingRate > 106 {
			t.Fatalf("with %d users: got %+v, want a rate of about 100", vus, c)
		}
		equal(t, "broken", c.Broken[0], "p95 < 30ms")
		equal(t, "the probe reported", o.Report.Shape.Rate, c.Rate)
		equal(t, "users needed", c.VUsNeeded, 2)
	}
}

func TestCapacityWhereEveryRateOrNonePasses(t *testing.T) {
	search := Search{Plan: Plan{Rules: rules("p95 < 1s")}, MaxRate: 80, TargetRate: 400}
	o := trialRun{}.search(t, search, takes(100*ms))
	c := o.Report.Capacity
	equal(t, "found", fmt.Sprintln(c.Rate, c.BreakingRate, c.VUsNeeded, len(c.Probes)), "80 <nil> 50 5\n")
	warns(t, o, "target_rate 400 is above")

	o = trialRun{}.search(t, search, takes(2*sec))
	failsWith(t, o.Failure(), result.KindThreshold, "no rate passed, down to 1 a second")
	equal(t, "rate", o.Report.Capacity.Rate, 0)
	failsWith(t, trialRun{}.search(t, search, failsEvery(1, result.KindAuth)).Failure(), result.KindAuth, "no rate passed")
}

func TestCapacityDoesNotBlameTheServerForOurLimits(t *testing.T) {
	check := func(o *Outcome, want result.Limiter) {
		t.Helper()
		c, warnings := o.Report.Capacity, o.Report.Warnings
		equal(t, "limited by", c.LimitedBy, want)
		equal(t, "breaking rate", c.BreakingRate, nil)
		equal(t, "warned", strings.Contains(warnings[len(warnings)-1].Message, "was not found"), true)
	}
	search := Search{Plan: Plan{VUs: 5, Rules: rules("p95 < 200ms")}, MaxRate: 200}
	check(trialRun{}.search(t, search, takes(100*ms)), result.LimitedByUsers)

	search.Plan.VUs = 0
	check(trialRun{hooks: Hooks{ownCPU: spinning()}}.search(t, search, serial()), result.LimitedByGenerator)
}

func TestCapacityEndsEarly(t *testing.T) {
	search := Search{MaxRate: 80}
	o := trialRun{interruptAt: 5 * sec}.search(t, search, takes(ms))
	failsWith(t, o.Failure(), result.KindCancelled, "interrupted")
	equal(t, "probes before the interrupt", len(o.Report.Capacity.Probes), 2)
	failsWith(t, trialRun{limits: Limits{MaxDuration: 5 * sec}}.search(t, search, takes(ms)).Failure(), result.KindConfig, "--max-duration")

	var dealt atomic.Int64
	search.Plan = Plan{Groups: []Group{{Name: "a", UsesRows: true}}, Rows: 200, DataOrder: OrderUnique}
	o = trialRun{}.search(t, search, func(*fakeUser) *result.Failure {
		dealt.Add(1)
		return nil
	})
	failsWith(t, o.Failure(), result.KindData, "used up")
	equal(t, "rows dealt over all probes", dealt.Load(), 200)
}

func TestSearchesThatAreRefused(t *testing.T) {
	for text, search := range map[string]Search{
		"max_rate":      {},
		"min_rate":      {MinRate: 9, MaxRate: 5},
		"precision":     {MaxRate: 5, Precision: 5},
		"its own rates": {MaxRate: 5, Plan: Plan{Iterations: 3}},
		"low rates":     {MaxRate: 5, Plan: Plan{Rules: rules("rps > 3")}},
	} {
		search.Plan = withGroup(search.Plan)
		_, err := search.Resolve(Limits{})
		failsWith(t, failureOf(err), result.KindScript, text)
	}
}

func TestCapacityFailsARateAtWhichAQueueGrows(t *testing.T) {
	// Without a rule on time, nothing else can fail a probe.
	search := Search{Plan: Plan{VUs: 1000}, MinRate: 80, MaxRate: 160}
	o := trialRun{}.search(t, search, serial())
	c := o.Report.Capacity
	if c.Rate < 95 || c.Rate > 115 {
		t.Errorf("got %v a second of a server that can do 100", c.Rate)
	}
	equal(t, "broken", fmt.Sprint(c.Broken), "[a growing queue]")

	for name, s := range map[string]script{
		"iterations that outlast most of the probe": takes(1500 * ms),
		"one stall at the end": func(u *fakeUser) *result.Failure {
			if left := 2*sec - u.now()%(2*sec); left < 450*ms {
				return u.call("echo", left+sec, "")
			}
			return u.call("echo", ms, "")
		},
	} {
		search.MinRate = search.MaxRate
		equal(t, name, trialRun{}.search(t, search, s).Report.Capacity.Rate, 160)
	}
}

func TestSlowHandshakesHideNoGrowingQueue(t *testing.T) {
	connect := func(u *fakeUser, took time.Duration) {
		time.Sleep(took)
		u.Connected(took, "")
	}
	search := Search{Plan: Plan{VUs: 1000, Duration: 10 * sec}, MinRate: 110, MaxRate: 110}
	overloaded := serial()
	o := trialRun{}.search(t, search, func(u *fakeUser) *result.Failure {
		if u.Number == 0 {
			connect(u, 2*sec)
		}
		return overloaded(u)
	})
	equal(t, "slow first handshakes", fmt.Sprint(o.Report.Capacity.Broken), "[a growing queue]")

	search.Plan.Reconnects = true
	o = trialRun{}.search(t, search, func(u *fakeUser) *result.Failure {
		connect(u, u.now()/10)
		return u.call("echo", ms, "")
	})
	equal(t, "a queue of handshakes", fmt.Sprint(o.Report.Capacity.Broken), "[a growing queue]")
}

func TestCapacityWaitsForRecoveryAfterAFailedProbe(t *testing.T) {
	search := Search{Plan: Plan{VUs: 3000, Rules: rules("p95 < 50ms")}, MaxRate: 16000}
	o := trialRun{}.search(t, search, serialWithTimeout(sec))
	if rate := o.Report.Capacity.Rate; rate < 95 || rate > 103 {
		t.Errorf("got %v a second of a server that can do 100", rate)
	}
	warns(t, o)

	search.MaxRate = 80
	o = trialRun{}.search(t, search, func(u *fakeUser) *result.Failure {
		if u.now() > 3*sec {
			return u.call("echo", ms, result.KindConnect)
		}
		return u.call("echo", ms, "")
	})
	warns(t, o, "had not recovered 1m0s after the probe at 10 a second")
}
