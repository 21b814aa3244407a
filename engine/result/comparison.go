package result

import "time"

// RunRef names a run.
type RunRef struct {
	ID        string    `json:"id"`
	Label     string    `json:"label,omitempty"`
	Commit    string    `json:"commit,omitempty"`
	StartedAt time.Time `json:"started_at"`
}

// Comparison is how a run differs from an earlier one.
type Comparison struct {
	Old RunRef `json:"old"`
	New RunRef `json:"new"`
	// Regressions say, a sentence each, why the new run is worse. With none, it is not.
	Regressions []string `json:"regressions"`
	// Notes say what the comparison left out, as where a run was filtered.
	Notes []string `json:"notes,omitempty"`
	// Compared counts the tests that both runs have.
	Compared int `json:"compared"`
	// OldRate and NewRate are over those tests and their trials.
	OldRate Tally           `json:"old_rate"`
	NewRate Tally           `json:"new_rate"`
	Tests   []TestChange    `json:"tests"`
	Latency []LatencyChange `json:"latency"`
	Tools   []ToolChange    `json:"tools"`
	// Evaluations lists those whose passes or score changed, with the largest fall first.
	Evaluations []EvaluationChange `json:"evaluations,omitempty"`
}

// EvaluationChange is one evaluation in both runs, over all the cases and trials of its test.
type EvaluationChange struct {
	Test  string          `json:"test"`
	Model string          `json:"model,omitempty"`
	Name  string          `json:"name"`
	Old   EvaluationTotal `json:"old"`
	New   EvaluationTotal `json:"new"`
}

// Gain returns how much the share of passes rose, or the mean score where that share is the same.
func (c EvaluationChange) Gain() float64 {
	if c.Old.Passed*c.New.Scored() == c.New.Passed*c.Old.Scored() {
		return c.New.MeanScore - c.Old.MeanScore
	}
	return float64(c.New.Passed)/float64(max(c.New.Scored(), 1)) - float64(c.Old.Passed)/float64(max(c.Old.Scored(), 1))
}

// Change says how a test differs.
type Change string

// The changes. Those that are regressions depend on the test, so TestChange says.
const (
	NewlyFailing Change = "newly_failing"
	StillFailing Change = "still_failing"
	NewlySkipped Change = "newly_skipped"
	Fixed        Change = "fixed"
	Added        Change = "added"
	Missing      Change = "missing"
	RateFell     Change = "rate_fell"
	RateRose     Change = "rate_rose"
)

// TestChange is one test that differs, or that fails in both runs.
type TestChange struct {
	ID         string `json:"id"`
	Change     Change `json:"change"`
	Regression bool   `json:"regression"`
	// Old and New are "" where that run lacks the test.
	Old Status `json:"old,omitempty"`
	New Status `json:"new,omitempty"`
	// Detail is the failure's message, or the counts of trials.
	Detail string `json:"detail,omitempty"`
}

// Level grades a change in latency.
type Level string

// Only LevelFail is a regression.
const (
	LevelOK   Level = "ok"
	LevelWarn Level = "warn"
	LevelFail Level = "fail"
)

// LatencyChange is one tool's latency in both runs.
type LatencyChange struct {
	// Where is the server's name, or the id of the test whose load it was.
	Where string `json:"where"`
	Tool  string `json:"tool"`
	// Metric is "p50" or "p95".
	Metric string  `json:"metric"`
	OldMs  float64 `json:"old_ms"`
	NewMs  float64 `json:"new_ms"`
	Level  Level   `json:"level"`
}

// ToolChange is a difference in what a server offers.
type ToolChange struct {
	Server   string `json:"server"`
	Tool     string `json:"tool"`
	Message  string `json:"message"`
	Breaking bool   `json:"breaking"`
	// Uncalled is set for a new tool that the new run did not call.
	Uncalled bool `json:"uncalled,omitempty"`
}

// Trend is the history that leads up to a run.
type Trend struct {
	// Points are oldest first, and end with this run.
	Points []TrendPoint `json:"points"`
	// Failing says when each test that fails now began to.
	Failing []FailingSince `json:"failing,omitempty"`
}

// TrendPoint is one run. A figure is nil where the run has none.
type TrendPoint struct {
	RunRef
	Status   Status   `json:"status"`
	PassRate *float64 `json:"pass_rate"`
	// Score is the mean of its evaluations, from 0 to 1.
	Score *float64 `json:"score"`
	P95Ms *float64 `json:"p95_ms"`
}

// FailingSince is the first of the unbroken series of runs in which a test has failed.
type FailingSince struct {
	ID    string `json:"id"`
	Since RunRef `json:"since"`
	Runs  int    `json:"runs"`
}
