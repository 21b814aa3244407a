package report_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"testing"
	"time"

	"mcpe2e/engine/result"
)

func render(t testing.TB, format func(io.Writer, *result.Run) error, run *result.Run) string {
	t.Helper()
	var out bytes.Buffer
	if err := format(&out, run); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func runOf(status result.Status, tests ...*result.Test) *result.Run {
	run := &result.Run{
		Format: result.Format, Status: status, DurationMs: 131_400, Tests: tests,
		Header: result.Header{ID: "20260301-0930-7f3a", Version: "1.0.0", Seed: 7, StartedAt: time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)},
	}
	for _, test := range tests {
		run.Summary.Count(test.Status)
	}
	return run
}

func testOf(file, name string, failure *result.Failure) *result.Test {
	test := &result.Test{ID: file + "::" + name, File: file, Name: name}
	test.Status, test.DurationMs, test.Calls, test.Checks = result.Passed, 41.5, 2, 1
	if failure != nil {
		test.Status, test.Error = failure.Kind.Status(), failure
	}
	return test
}

// casesOf makes count cases of one test, of which every failEvery-th fails.
func casesOf(count, failEvery int) []*result.Test {
	tests := make([]*result.Test, count)
	for i := range tests {
		var failure *result.Failure
		if (i+1)%failEvery == 0 {
			failure = &result.Failure{
				Kind: result.KindAssertion, Message: "values differ", Got: `"SKU-0"`, Want: fmt.Sprintf(`"SKU-%d"`, i),
				Position: result.Position{File: "shop_test.star", Line: 8, Column: 5, Width: 9, Source: `    assert.eq(found["sku"], row["sku"])`},
			}
		}
		test := testOf("shop_test.star", "browse", failure)
		test.Case = &result.Case{Key: fmt.Sprint("SKU-", i), File: "products.csv", Line: i + 2, Row: fmt.Sprintf(`{"name":"kettle %d"}`, i)}
		test.ID, test.Tags = test.File+"::"+test.Label(), []string{"smoke"}
		tests[i] = test
	}
	return tests
}

func fullFailure() *result.Failure {
	return &result.Failure{
		Kind: result.KindAssertion, Message: "the order is not a subset of the reply", Step: "pay",
		Position: result.Position{File: "lib.star", Line: 14, Column: 5, Width: 13, Source: `    assert.subset(order, {"status": "paid"})`},
		Stack:    []result.Frame{{Function: "test_checkout", File: "shop_test.star", Line: 21}},
		Got:      `{"id": 17, "status": "pending"}`, Want: `{"status": "paid"}`,
		Diff: " {\n-  \"status\": \"paid\"\n+  \"status\": \"pending\"\n }\n",
		Hint: "use eventually() for a value that settles later",
		Call: &result.Call{
			Server: "shop", Method: "tools/call", Name: "checkout",
			Arguments: `{"cart":"c-42"}`, Reply: `{"structuredContent":{"id":17,"status":"pending"}}`,
		},
		Stderr: []string{"payment gateway slow", "retrying in 2s"},
	}
}

func statsOf(count, errors int64, p50 float64) result.Stats {
	stats := result.Stats{Count: count, Errors: errors, ErrorRate: float64(errors) / float64(count), RPS: float64(count) / 120}
	stats.Times = result.Times{
		MinMs: new(p50 / 4), MeanMs: new(p50 * 1.4), P50Ms: &p50, P90Ms: new(p50 * 3), P95Ms: new(p50 * 4), P99Ms: new(p50 * 7), MaxMs: new(p50 * 15),
	}
	if errors > 0 {
		stats.Failed = &result.Times{P50Ms: new(2.1), MaxMs: new(9.0)}
	}
	return stats
}

func sampleLoad() *result.Load {
	load := &result.Load{
		Name: "launch day", Reasons: []string{"tool:checkout broke p95 < 400ms"}, DurationMs: 120_000,
		Shape: result.LoadShape{VUs: 200, Rate: 400, PlannedMs: 120_000, RampMs: 30_000, WarmupMs: 10_000, Sessions: "per_vu"},
		Stats: statsOf(52_000, 312, 31), Iterations: 41_600, CallErrors: 112, Dropped: 40,
		Groups: map[string]*result.GroupStats{
			"browse": {Stats: statsOf(31_200, 200, 22), ShareAsked: 0.74, ShareAchieved: 0.75},
			"buy":    {Stats: statsOf(10_400, 112, 160), ShareAsked: 0.26, ShareAchieved: 0.25},
		},
		Tools:    map[string]*result.Stats{"search": new(statsOf(41_600, 0, 21)), "checkout": new(statsOf(10_400, 112, 128))},
		Steps:    map[string]*result.Stats{"pay": new(statsOf(10_400, 112, 130))},
		Connects: statsOf(200, 0, 8),
		Thresholds: []result.Threshold{
			{Scope: "all", Rule: "error_rate < 1%", Passed: true, Actual: "0.75%"},
			{Scope: "tool:checkout", Rule: "p95 < 400ms", Actual: "512ms"},
		},
		ErrorSamples: []result.ErrorSample{
			{Kind: result.KindHTTP, Count: 12, Failures: []*result.Failure{{Kind: result.KindHTTP, Message: "503 Service Unavailable"}}},
			{Kind: result.KindToolError, Count: 100, Failures: []*result.Failure{{Kind: result.KindToolError, Message: "out of stock"}}},
			{Kind: result.KindAssertion, Count: 200, Failures: []*result.Failure{fullFailure()}},
		},
		Warnings: []result.Warning{result.Warnf(result.WarnLoad, "the generator used 93%% of its CPU")},
		Sizing:   &result.Sizing{PeakVUs: 200, VUsNeeded: 260},
	}
	load.ErrorRate, load.StartedAt = 0.0075, time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	load.Stages = []result.Stage{{Name: "ramp", EndMs: 30_000, To: 200, Stats: statsOf(7000, 0, 20)}, {Name: "hold", StartMs: 30_000, EndMs: 120_000, From: 200, To: 200, Stats: statsOf(45_000, 312, 35)}}
	load.Server = &result.ServerFigures{PeakMemoryBytes: 152e6, MemoryGrowthBytes: new(54e6), MemoryPerCallBytes: new(1200.0), CPUPercent: new(72.0), CPUPerCallMs: new(1.44)}
	load.Curves = []result.Curve{
		{Tool: "checkout", Points: []result.CurvePoint{{Load: 120, P50Ms: 40, P95Ms: 60}, {Load: 200, P50Ms: 128, P95Ms: 512}}, Bend: &result.Bend{Load: 120, FromMs: 40, ToMs: 128}},
		{Tool: "search", Points: []result.CurvePoint{{Load: 120, P50Ms: 20, P95Ms: 80}, {Load: 200, P50Ms: 21, P95Ms: 84}}},
	}
	call := result.LoadCall{Time: load.StartedAt.Add(85 * time.Second), Tool: "checkout", VU: 7, DurationMs: 1900, Arguments: `{"cart":"c-42"}`, TraceID: "4bf92f3577b34da6a3ce929d0e0e4736"}
	load.SlowestCalls = []result.LoadCall{call}
	call.DurationMs, call.Kind, call.Message, call.TraceID = 12, result.KindToolError, "out of stock", ""
	load.FailedCalls = []result.LoadCall{call}
	for second := 1.0; second <= 120; second++ {
		level, strain := min(second/40, 1), math.Exp(-(second-85)*(second-85)/81)
		p50 := 28 + 3*math.Sin(second) + 60*strain
		rps := 500*level - 90*strain + 9*math.Sin(second*1.7)*level
		load.Series = append(load.Series, result.Interval{
			EndMs: second * 1000, DurationMs: 1000, Warmup: second <= 10, VUs: int(200 * level), Calls: int64(rps), RPS: rps,
			Iterations: int64(rps * 0.8), Errors: int64(20 * strain), Dropped: int64(4 * strain), P50Ms: &p50, P95Ms: new(p50 * 4), P99Ms: new(p50 * 7),
			Time: load.StartedAt.Add(time.Duration(second) * time.Second), Tools: map[string]result.ToolInterval{"search": {Calls: int64(rps), P95Ms: &p50}},
			Server: &result.Usage{CPUPercent: 70*level + 25*strain, MemoryBytes: int64(80e6 + second*6e5)},
		})
	}
	for i := range 20 {
		count := 9000 * math.Exp(-math.Pow(float64(i-7)/3.3, 2))
		load.Distribution = append(load.Distribution, result.Bucket{UpToMs: 5 * math.Pow(1.3, float64(i)), Count: int64(count) + 1})
	}
	return load
}

func sampleCapacity() *result.Load {
	return &result.Load{
		Passed: true, Shape: result.LoadShape{VUs: 100, Rate: 300}, DurationMs: 10_000, Stats: statsOf(3000, 0, 30), Iterations: 3000,
		Capacity: &result.Capacity{Rate: 300, VUsNeeded: 24, BreakingRate: new(400.0), Broken: []string{"p95 < 200ms"}, Probes: []result.Probe{
			{Rate: 200, Passed: true, RPS: 200, P95Ms: new(64.0)},
			{Rate: 400, RPS: 331, P95Ms: new(840.0), Dropped: 90, Broken: []string{"p95 < 200ms"}},
			{Rate: 300, Passed: true, RPS: 300, P95Ms: new(120.0)},
		}},
	}
}

// sampleRun has one of everything that a report shows.
func sampleRun() *result.Run {
	checkout := testOf("shop_test.star", "test_checkout", fullFailure())
	checkout.Description, checkout.Tags, checkout.Output = "A cart can be paid for.", []string{"money"}, []string{"cart c-42"}
	checkout.Steps = []result.Step{{Name: "cart", StartMs: 6, DurationMs: 10}, {Name: "pay", StartMs: 16, DurationMs: 25}}
	for _, call := range []result.Exchange{
		{StartMs: 0.5, DurationMs: 5, Method: "initialize"},
		{StartMs: 6, DurationMs: 9, Method: "tools/call", Name: "add_to_cart"},
		{StartMs: 17, DurationMs: 23, Method: "tools/call", Name: "checkout"},
	} {
		call.Server, call.Request, call.Response = "shop", `{"id":1,"method":"`+call.Method+`"}`, `{"id":1,"result":{"ok":true}}`
		checkout.Trace = append(checkout.Trace, call)
	}
	refund := testOf("shop_test.star", "test_refund", nil)
	refund.Status, refund.SkipReason = result.Skipped, "needs a payment sandbox"
	ping := testOf("basics_test.star", "test_ping", nil)
	ping.Output = []string{"pong"}
	launch := testOf("load_test.star", "test_launch_day", result.Failf(result.KindThreshold, "tool:checkout broke p95 < 400ms"))
	launch.Loads = []*result.Load{sampleLoad()}
	search := testOf("load_test.star", "test_capacity", nil)
	search.Loads = []*result.Load{sampleCapacity()}

	cases := casesOf(1200, 1000)
	for _, test := range cases {
		test.Warnings = []result.Warning{result.Warnf(result.WarnProtocol, "the server wrote a line that is not JSON to stdout")}
	}
	tests := append([]*result.Test{ping, launch, search}, cases...)
	admin := testOf("shop_test.star", "test_admin", result.Failf(result.KindConfig, "SHOP_TOKEN is not set"))
	run := runOf(result.Failed, append(tests, checkout, refund, admin)...)
	run.Servers = []result.Server{
		{Name: "shop", Product: "kettle-shop", Version: "2.4.1", Transport: "stdio", Protocol: "2025-11-25", Target: "node server.js"},
	}
	return run
}
