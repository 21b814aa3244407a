package result

import (
	"strings"
	"time"
)

// Times are latencies in milliseconds. Each is nil where there was no sample.
type Times struct {
	MinMs  *float64 `json:"min_ms"`
	MeanMs *float64 `json:"mean_ms"`
	P50Ms  *float64 `json:"p50_ms"`
	P90Ms  *float64 `json:"p90_ms"`
	P95Ms  *float64 `json:"p95_ms"`
	P99Ms  *float64 `json:"p99_ms"`
	MaxMs  *float64 `json:"max_ms"`
}

// Stats are the figures of one scope of a load: the whole, a group, a tool or a step.
type Stats struct {
	Count          int64          `json:"count"`
	Errors         int64          `json:"errors"`
	ErrorRate      float64        `json:"error_rate"`
	ErrorsByKind   map[Kind]int64 `json:"errors_by_kind"`
	ExpectedErrors int64          `json:"expected_errors"`
	// ToleratedErrors counts the calls, or else the iterations or spans with a call, whose error the script took without asking for it.
	ToleratedErrors int64   `json:"tolerated_errors,omitempty"`
	RPS             float64 `json:"rps"`
	// Times cover answered work and timeouts.
	Times
	// Failed holds the times of the other errors, which would flatter Times.
	Failed *Times `json:"failed,omitempty"`
	// Histogram is set only in a LoadProgress, for listeners in the same process.
	Histogram *Histogram `json:"-"`
}

// GroupStats add to a group's figures its share of the mix, from 0 to 1.
type GroupStats struct {
	Stats
	ShareAsked    float64 `json:"share_asked"`
	ShareAchieved float64 `json:"share_achieved"`
}

// Load is the outcome of one load test. Its own Stats time calls and count failed iterations.
type Load struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// Reasons say why it did not pass, a sentence each.
	Reasons []string `json:"reasons,omitempty"`
	// Stopped says why it ended early, if it did.
	Stopped    string    `json:"stopped,omitempty"`
	Shape      LoadShape `json:"shape"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	DurationMs float64   `json:"duration_ms"`
	Stats
	Iterations int64 `json:"iterations"`
	CallErrors int64 `json:"call_errors"`
	Dropped    int64 `json:"dropped"`

	Groups map[string]*GroupStats `json:"groups"`
	Tools  map[string]*Stats      `json:"tools"`
	Steps  map[string]*Stats      `json:"steps"`
	// FirstEvents times, by tool, the wait for a call's first progress notification, or else its reply. Only a load that asks for progress has it.
	FirstEvents map[string]*Stats `json:"first_events,omitempty"`
	// Connects times the setting up of sessions.
	Connects Stats `json:"connects"`
	// Stages is set where the load had a ramp, and Server where its server could be measured.
	Stages []Stage        `json:"stages,omitempty"`
	Server *ServerFigures `json:"server,omitempty"`
	// Curves is set where the load rose. The tools that slowed come first, the earliest first.
	Curves []Curve `json:"curves,omitempty"`
	// FailedCalls holds a sample of each tool's errors of each kind.
	SlowestCalls []LoadCall `json:"slowest_calls,omitempty"`
	FailedCalls  []LoadCall `json:"failed_calls,omitempty"`

	Thresholds   []Threshold   `json:"thresholds"`
	ErrorSamples []ErrorSample `json:"error_samples,omitempty"`
	Warnings     []Warning     `json:"warnings"`
	// Sizing is set on a fixed-rate load.
	Sizing       *Sizing    `json:"sizing,omitempty"`
	Series       []Interval `json:"series"`
	Distribution []Bucket   `json:"distribution"`
	// Workers is set where the load was spread over some.
	Workers []Worker `json:"workers,omitempty"`
	// Capacity is set on the load that stands for a capacity search: its best passing probe, else its last.
	Capacity *Capacity `json:"capacity,omitempty"`
}

// Worker is one worker's part in a load, warm-up included.
type Worker struct {
	Name       string `json:"name"`
	PeakVUs    int    `json:"peak_vus"`
	Calls      int64  `json:"calls"`
	Iterations int64  `json:"iterations"`
	// Errors counts failed iterations.
	Errors  int64    `json:"errors"`
	Dropped int64    `json:"dropped"`
	P95Ms   *float64 `json:"p95_ms"`
	// HeardToMs is the end of its last interval. Where it was Lost, the figures lack the rest.
	HeardToMs float64 `json:"heard_to_ms"`
	Lost      bool    `json:"lost,omitempty"`
}

// LoadShape is what a load was asked to do.
type LoadShape struct {
	VUs int `json:"vus"`
	// Rate is in iterations a second, and 0 for fixed users.
	Rate       float64 `json:"rate,omitempty"`
	Iterations int64   `json:"iterations,omitempty"`
	// StartMs is how long a scenario waited after the others could begin.
	StartMs float64 `json:"start_ms,omitempty"`
	// PlannedMs covers warm-up, ramp and hold. It is 0 where only Iterations ends the load.
	PlannedMs float64 `json:"planned_ms"`
	RampMs    float64 `json:"ramp_ms,omitempty"`
	WarmupMs  float64 `json:"warmup_ms,omitempty"`
	Sessions  string  `json:"sessions,omitempty"`
	// ThinkMs is the mean pause after an iteration.
	ThinkMs float64 `json:"think_ms,omitempty"`
}

// Threshold is the verdict on one rule.
type Threshold struct {
	// Scope is "all", "connect", "server", "group:NAME", "tool:NAME", "step:NAME", "first_event:TOOL", or "stage:NAME" with or without one of the last four.
	Scope  string `json:"scope"`
	Rule   string `json:"rule"`
	Passed bool   `json:"passed"`
	// Actual is the measured value with its unit, or "no samples".
	Actual string `json:"actual"`
	// Basis says what Actual was taken over, where that is not plain: "of calls", "of iterations" or "in the hold".
	Basis string `json:"basis,omitempty"`
}

// Got returns Actual with its Basis.
func (t Threshold) Got() string { return strings.TrimSpace(t.Actual + " " + t.Basis) }

// ErrorSample counts the failed iterations of one kind, and keeps the first few that differ.
type ErrorSample struct {
	Kind     Kind       `json:"kind"`
	Count    int64      `json:"count"`
	Failures []*Failure `json:"failures"`
}

// Sizing says whether a fixed-rate load had users enough.
type Sizing struct {
	PeakVUs   int  `json:"peak_vus"`
	VUsNeeded int  `json:"vus_needed"`
	Enough    bool `json:"enough"`
}

// Interval is one point of a load's time series. Counts are of that interval alone.
type Interval struct {
	// EndMs counts from the start of the load.
	EndMs      float64 `json:"end_ms"`
	DurationMs float64 `json:"duration_ms"`
	// Time is the end by the clock.
	Time   time.Time `json:"time,omitzero"`
	Warmup bool      `json:"warmup,omitempty"`
	VUs    int       `json:"vus"`
	// Rate is the iterations a second that were asked for, and 0 for fixed users.
	Rate       float64 `json:"rate,omitempty"`
	Calls      int64   `json:"calls"`
	Iterations int64   `json:"iterations"`
	// Errors counts failed iterations.
	Errors  int64    `json:"errors"`
	Dropped int64    `json:"dropped"`
	RPS     float64  `json:"rps"`
	P50Ms   *float64 `json:"p50_ms"`
	P95Ms   *float64 `json:"p95_ms"`
	P99Ms   *float64 `json:"p99_ms"`
	// Server is set where mcpe2e started the server's processes and can measure them.
	Server *Usage `json:"server,omitempty"`
	// Tools holds those with a call that ended in the interval. A LoadProgress leaves it out.
	Tools map[string]ToolInterval `json:"tools,omitempty"`
	// SoFar is set only on the interval of a LoadProgress.
	SoFar *ScopeStats `json:"so_far,omitempty"`
}

// ScopeStats are the figures of a running load's groups and tools, from the end of its warm-up on.
type ScopeStats struct {
	Groups map[string]*Stats `json:"groups"`
	Tools  map[string]*Stats `json:"tools"`
	// Connects includes the warm-up.
	Connects *Stats `json:"connects,omitempty"`
}

// Usage is what processes took of the machine. 100 percent is one core.
type Usage struct {
	CPUPercent  float64 `json:"cpu_percent"`
	MemoryBytes int64   `json:"memory_bytes"`
}

// Bucket counts the calls that took longer than the bucket before it, up to UpToMs.
type Bucket struct {
	UpToMs float64 `json:"up_to_ms"`
	Count  int64   `json:"count"`
}

// Capacity is the outcome of a search for the highest rate that keeps the thresholds.
type Capacity struct {
	// Rate is 0 where no probe passed.
	Rate      float64 `json:"rate"`
	VUsNeeded int     `json:"vus_needed"`
	// BreakingRate is nil where the highest rate allowed still passed, or where LimitedBy is set.
	BreakingRate *float64 `json:"breaking_rate"`
	// LimitedBy is set where the search met a limit that is not the server's, which may take more than Rate.
	LimitedBy Limiter  `json:"limited_by,omitempty"`
	Broken    []string `json:"broken"`
	Probes    []Probe  `json:"probes"`
}

// Probe is one rate that a capacity search tried.
type Probe struct {
	Rate      float64  `json:"rate"`
	Passed    bool     `json:"passed"`
	Broken    []string `json:"broken"`
	RPS       float64  `json:"rps"`
	ErrorRate float64  `json:"error_rate"`
	P95Ms     *float64 `json:"p95_ms"`
	Dropped   int64    `json:"dropped"`
	// LimitedBy is set on a failed probe that says nothing about the server.
	LimitedBy Limiter `json:"limited_by,omitempty"`
}

// Limiter names what held a load back, other than the server.
type Limiter string

// The limiters.
const (
	// LimitedByUsers: every virtual user was busy, though the server had not slowed.
	LimitedByUsers Limiter = "vus"
	// LimitedByGenerator: mcpe2e ran short of CPU, files or ports.
	LimitedByGenerator Limiter = "generator"
)
