package report_test

import (
	"encoding/json"
	"fmt"
	"time"

	"mcpe2e/engine/result"
)

// judged folds tests and gates into a run, as the runner does.
func judged(gates []result.Gate, tests ...*result.Test) *result.Run {
	run := runOf("", tests...)
	run.Gates = gates
	run.Judge()
	return run
}

func quarantinedTest() *result.Test {
	test := testOf("shop_test.star", "test_coupon", result.Failf(result.KindToolError, "no such coupon"))
	test.Quarantine, test.Line = "coupons are being rebuilt", 40
	return test
}

func flakyTest() *result.Test {
	test := testOf("shop_test.star", "test_stock", nil)
	test.Flaky, test.Attempts = true, []result.Outcome{testOf("", "", result.Failf(result.KindTimeout, "stock took over 5s")).Outcome}
	test.Tags, test.Line = []string{"drafted"}, 50
	return test
}

func agentTrial(model string, source result.Source, passed bool) result.Outcome {
	usage := result.Tokens{Input: 600, Output: 40}
	pay := result.AgentCall{Server: "shop", Tool: "checkout", Arguments: `{"cart":"c-1"}`, Result: `{"status":"paid"}`, OK: true, DurationMs: 12}
	paid := result.Criterion{Text: "The kettle is paid for", Important: true, Verdict: "met", Reason: "Checkout succeeded.", Evidence: []string{`"status":"paid"`}}
	outcome, score := result.Outcome{Status: result.Passed, DurationMs: 2400, Calls: 2, Replayed: source == result.SourceReplayed}, 1.0
	if !passed {
		pay.Arguments, pay.Result, pay.OK = `{"cart":"kettle"}`, `{"error":"no such cart"}`, false
		paid.Verdict, paid.Reason, paid.Evidence = "unmet", "Checkout was given a product for a cart.", []string{"no such cart"}
		outcome.Status, outcome.Error, score = result.Failed, result.Failf(result.KindJudge, "an important criterion is unmet"), 0.5
	}
	outcome.Conversations = []*result.Conversation{{
		Model: model, Source: source, System: "You shop for the user.", Tools: []string{"search", "checkout"},
		Usage: result.Tokens{Input: 1200, Output: 80}, DurationMs: 2000, Messages: []result.Message{
			{Role: result.RoleUser, Text: "Buy me a kettle."},
			{Role: result.RoleAssistant, Thinking: "I should find one first.", Usage: usage, DurationMs: 900, Calls: []result.AgentCall{
				{Server: "shop", Tool: "search", Arguments: `{"query":"kettle"}`, Result: `{"items":[{"sku":"K-1"}]}`, OK: true, DurationMs: 8}, pay,
			}},
			{Role: result.RoleAssistant, Text: "Your kettle is on its way.", Usage: usage, DurationMs: 700},
		},
	}}
	outcome.Evaluations = []result.Evaluation{
		{Kind: result.Deterministic, Name: "searched first", Passed: true, Score: 1},
		{
			Kind: result.Judged, Name: "purchase", Passed: passed, Score: score, Required: true, Model: "ollama/judge", Source: source, Usage: usage,
			Criteria: []result.Criterion{paid, {Text: "The answer is polite", Verdict: "met", Reason: "It is."}},
		},
	}
	return outcome
}

func agentTest(model string, source result.Source, passes ...bool) *result.Test {
	test := testOf("agent_test.star", "test_buy", nil)
	test.Model = model
	test.ID = test.File + "::" + test.Label()
	var outcomes []result.Outcome
	for _, passed := range passes {
		outcomes = append(outcomes, agentTrial(model, source, passed))
	}
	test.SetTrials(outcomes, len(outcomes), 0.8)
	return test
}

// gatedRun has one of everything that agents, retries and history add to a report.
func gatedRun() *result.Run {
	weak := agentTest("ollama/small", result.SourceLive, true, false, true, false, false)
	run := judged([]result.Gate{{Name: "baseline", Message: "1 regression since main"}},
		agentTest("ollama/large", result.SourceReplayed, true, true, true, true, false), weak, quarantinedTest(), flakyTest())
	run.Label, run.Commit, run.Dirty = "nightly", "5d41402abc4b2a76b9719d911017c592aaaaaaaa", true
	listed := json.RawMessage("{}")
	run.Servers = []result.Server{{Name: "shop", Transport: "stdio", Tools: []result.Tool{
		{Name: "search", Definition: listed, Calls: 10, P50Ms: new(8.0), P95Ms: new(11.0)},
		{Name: "stock", Definition: listed, LoadCalls: 500},
		{Name: "refund", Definition: listed},
		{Name: "coupon", Calls: 1, Errors: 1},
	}}}
	run.Trend = &result.Trend{}
	for day := range 12 {
		point := result.TrendPoint{Status: result.Passed, PassRate: new(0.9), Score: new(0.95), P95Ms: new(10 + float64(day%3))}
		if day >= 10 {
			point = result.TrendPoint{Status: result.Failed, PassRate: new(0.6), Score: new(0.8), P95Ms: new(31.0)}
		}
		point.ID, point.StartedAt = fmt.Sprint("run-", day), run.StartedAt.Add(time.Duration(day-11)*24*time.Hour)
		run.Trend.Points = append(run.Trend.Points, point)
	}
	run.Trend.Failing = []result.FailingSince{{ID: weak.ID, Since: run.Trend.Points[10].RunRef, Runs: 2}}
	run.Comparison = &result.Comparison{
		Old: result.RunRef{ID: "run-9", Label: "main", Commit: "0cc175b9c0f1"}, New: result.RunRef{ID: run.ID},
		Regressions: []string{"test_buy~ollama/small newly fails"}, Notes: []string{"1 test ran only once"}, Compared: 4,
		OldRate: result.Tally{Expected: 12, Passed: 11, PassRate: 11.0 / 12}, NewRate: result.Tally{Expected: 12, Passed: 7, PassRate: 7.0 / 12},
		Tests: []result.TestChange{
			{ID: "shop_test.star::test_stock", Change: result.Fixed, Old: result.Failed, New: result.Passed},
			{ID: weak.ID, Change: result.NewlyFailing, Regression: true, Old: result.Passed, New: result.Failed, Detail: "5/5 to 2/5"},
		},
		Latency: []result.LatencyChange{
			{Where: "shop", Tool: "search", Metric: "p50", OldMs: 10, NewMs: 8, Level: result.LevelOK},
			{Where: "shop", Tool: "search", Metric: "p95", OldMs: 10, NewMs: 31, Level: result.LevelWarn},
		},
		Tools: []result.ToolChange{{Server: "shop", Tool: "checkout", Message: "cart is now required", Breaking: true}},
	}
	return run
}
