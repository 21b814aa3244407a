package load

import (
	"math"
	"testing"
	"time"

	"mcpe2e/engine/result"
)

func TestDefaults(t *testing.T) {
	takesRows := []Group{{Name: "a", UsesRows: true}}
	for _, c := range []struct {
		plan   Plan
		limits Limits
		want   result.LoadShape
	}{
		{Plan{}, Limits{}, result.LoadShape{VUs: 1, PlannedMs: 10_000}},
		{Plan{Ramp: 2 * sec, Warmup: 3 * sec}, Limits{}, result.LoadShape{VUs: 1, PlannedMs: 13_000, RampMs: 2000, WarmupMs: 3000}},
		{Plan{Stages: []Stage{{sec, 7, ""}}, Duration: sec}, Limits{}, result.LoadShape{VUs: 7, PlannedMs: 2000, RampMs: 1000}},
		{Plan{Stages: []Stage{{sec, 2, ""}, {0, 9, ""}}}, Limits{}, result.LoadShape{VUs: 2, PlannedMs: 1000, RampMs: 1000}},
		{Plan{Rate: 20, Iterations: 10}, Limits{}, result.LoadShape{VUs: 100, Rate: 20, Iterations: 10, PlannedMs: 500}},
		{Plan{Rate: 20}, Limits{MaxVUs: 8}, result.LoadShape{VUs: 8, Rate: 20, PlannedMs: 10_000}},
		{Plan{Rate: 20, Groups: takesRows, Rows: 3, DataOrder: OrderPerVU}, Limits{}, result.LoadShape{VUs: 3, Rate: 20, PlannedMs: 10_000}},
	} {
		plan, err := withGroup(c.plan).Resolve(c.limits)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "shape", plan.shape(), c.want)
	}
}

func TestPlansThatAreRefused(t *testing.T) {
	const script, data, config = result.KindScript, result.KindData, result.KindConfig
	takesRows := []Group{{Name: "a", Weight: 1, UsesRows: true}, {Name: "b", Weight: 1, UsesRows: true}}
	for _, c := range []struct {
		plan Plan
		kind result.Kind
		text string
	}{
		{Plan{VUs: -1}, script, "vus"},
		{Plan{Rate: math.NaN()}, script, "rate"},
		{Plan{Ramp: -sec}, script, "ramp"},
		{Plan{Duration: sec, Iterations: 1}, script, "both say"},
		{Plan{Stages: []Stage{{sec, 1, ""}}, Iterations: 1}, script, "both say"},
		{Plan{Stages: []Stage{{sec, 1.5, ""}}}, script, "whole number"},
		{Plan{Stages: []Stage{{0, 5, ""}}}, script, "run nothing"},
		{Plan{Stages: []Stage{{sec, 5, ""}}, VUs: 2}, script, "climbs to 5"},
		{Plan{Stages: []Stage{{sec, 5, ""}}, Warmup: sec}, script, "leaves nothing"},
		{Plan{Think: Think{2, 1}}, script, "shorter time first"},
		{Plan{DataOrder: "uniq"}, script, `did you mean "unique"?`},
		{Plan{Groups: []Group{}}, script, "nothing to run"},
		{Plan{Groups: []Group{{Name: "a", Weight: -1}}}, script, "weight"},
		{Plan{Groups: []Group{{Name: "a", Weight: 1}, {Name: "a", Weight: 1}}}, script, "two groups"},
		{Plan{Rules: rules("group:mian|p95 < 1s")}, script, `did you mean "main"?`},
		{Plan{Groups: takesRows}, data, "no data"},
		{Plan{Groups: takesRows, Rows: 2, VUs: 3, DataOrder: OrderPerVU}, data, "each of 3 users"},
		{Plan{Groups: takesRows, Rows: 5, Iterations: 6, DataOrder: OrderUnique}, data, "needs 6 rows"},
		{Plan{Groups: takesRows, Rows: 5, Rate: 2, DataOrder: OrderUnique}, data, "needs 20 rows"},
		{Plan{VUs: 51}, config, "--max-vus"},
		{Plan{Stages: []Stage{{sec, 1e30, ""}}}, config, "--max-vus"},
		{Plan{Ramp: 55 * sec}, config, "--max-duration"},
		{Plan{Rate: 1, Iterations: 61}, config, "--max-duration"},
		{Plan{Rate: 1e-9, Iterations: math.MaxInt64}, config, "would last more"},
		{Plan{Rate: 1e300}, config, "at most 1000000"},
		{Plan{Duration: math.MaxInt64}, config, "can last"},
	} {
		_, err := withGroup(c.plan).Resolve(Limits{MaxVUs: 50, MaxDuration: time.Minute})
		failsWith(t, failureOf(err), c.kind, c.text)
	}
	_, err := withGroup(Plan{VUs: MostVUs + 1}).Resolve(Limits{})
	failsWith(t, failureOf(err), config, "at most 100000")
}
