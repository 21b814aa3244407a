package agent

import (
	"context"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"mcpe2e/engine/result"
)

type modelFunc func() Reply

func (f modelFunc) Complete(context.Context, Request) (Reply, error) { return f(), nil }

func TestCostCountsEachKindOfTokenOnce(t *testing.T) {
	usage := result.Tokens{Input: 1_000_000, Cached: 600_000, CacheWritten: 300_000, Output: 100_000}
	for text, want := range map[string]float64{"m=2,10": 3, "m = $2, $10, 0.5": 2.1, "m=2,10,0.5,4": 2.7} {
		name, price, err := ParsePrice(text)
		budget := &Budget{Prices: map[string]Price{name: price}}
		if got := budget.Priced("m", usage).Cost; err != nil || math.Abs(got-want) > 1e-9 {
			t.Errorf("%s: got %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"m", "m=2", "=2,10", "m=2,-1", "m=NaN,1", "m=Inf,1", "m=1,2,3,4,5"} {
		if _, _, err := ParsePrice(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestACostLimitRefusesAModelThatReportsNoUsage(t *testing.T) {
	budget := &Budget{MaxCost: 1, Prices: map[string]Price{"m": {Input: 1}}}
	_, err := budget.Charge(modelFunc(func() Reply { return Reply{} }), "m", "").Complete(t.Context(), Request{})
	if err == nil || !strings.Contains(err.Error(), "does not say what it used") {
		t.Errorf("got %v", err)
	}
}

func TestRequestsAreLimitedForEachService(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, answer := &Budget{MaxRequests: 2}, make(chan Reply)
		var asked atomic.Int64
		model := modelFunc(func() Reply { asked.Add(1); return <-answer })
		for _, service := range []string{"a", "a", "a", "a", "b"} {
			go func() { _, _ = budget.Charge(model, "m", service).Complete(t.Context(), Request{}) }()
		}
		if synctest.Wait(); asked.Load() != 3 {
			t.Errorf("%d requests were under way, want 3", asked.Load())
		}
		close(answer)
		if synctest.Wait(); asked.Load() != 5 {
			t.Errorf("%d requests were made, want 5", asked.Load())
		}
	})
}
