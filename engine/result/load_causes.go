package result

import "time"

// Stage holds the figures of the work that began in one stage of a load.
// Like the load's own, its Stats time calls and count failed iterations.
type Stage struct {
	// Name is the one that the script gave, or else the stage's number from 1, "ramp" or "hold".
	Name    string  `json:"name"`
	StartMs float64 `json:"start_ms"`
	EndMs   float64 `json:"end_ms"`
	// From and To are the users, or the rate, at its start and its end.
	From float64 `json:"from"`
	To   float64 `json:"to"`
	Stats
}

// ToolInterval is one tool's part of an Interval. Its times leave out any wait for a free user,
// so that one slow tool does not make the others look slow.
type ToolInterval struct {
	Calls int64 `json:"calls"`
	// Errors counts failed calls, tolerated ones included.
	Errors int64    `json:"errors"`
	P50Ms  *float64 `json:"p50_ms"`
	P95Ms  *float64 `json:"p95_ms"`
	P99Ms  *float64 `json:"p99_ms"`
}

// Curve is one tool's latency as the load rose.
type Curve struct {
	Tool   string       `json:"tool"`
	Points []CurvePoint `json:"points"`
	// Bend is set where the tool slowed and stayed slow.
	Bend *Bend `json:"bend,omitempty"`
}

// CurvePoint times the calls made at loads above that of the point before it, up to Load.
type CurvePoint struct {
	// Load is in iterations a second where the load has a rate, and otherwise in users.
	Load  float64 `json:"load"`
	Calls int64   `json:"calls"`
	P50Ms float64 `json:"p50_ms"`
	P95Ms float64 `json:"p95_ms"`
}

// Bend says where a Curve turns upwards.
type Bend struct {
	// Load is the highest at which the tool was still fast.
	Load float64 `json:"load"`
	// FromMs is the tool's best median, and ToMs its median at the highest load.
	FromMs float64 `json:"from_ms"`
	ToMs   float64 `json:"to_ms"`
}

// LoadCall is one call that a virtual user made.
type LoadCall struct {
	// Time is when the call was sent.
	Time      time.Time `json:"time"`
	Tool      string    `json:"tool"`
	Group     string    `json:"group"`
	Step      string    `json:"step,omitempty"`
	VU        int       `json:"vu"`
	Iteration int64     `json:"iteration"`
	Warmup    bool      `json:"warmup,omitempty"`
	// DurationMs includes WaitMs, the time that its iteration waited for a free user.
	DurationMs float64 `json:"duration_ms"`
	WaitMs     float64 `json:"wait_ms,omitempty"`
	// Kind and Message are empty where the call succeeded.
	Kind    Kind   `json:"kind,omitempty"`
	Message string `json:"message,omitempty"`
	// Expected is set where the error did not fail the iteration, and Tolerated where the script had not asked for it either.
	Expected  bool `json:"expected,omitempty"`
	Tolerated bool `json:"tolerated,omitempty"`
	// Arguments are JSON, unless Shorten cut them.
	Arguments string `json:"arguments,omitempty"`
	TraceID   string `json:"trace_id,omitempty"`
}

// ServerFigures say what the server's processes took during a load. A figure is nil where too little was measured.
type ServerFigures struct {
	PeakMemoryBytes int64 `json:"peak_memory_bytes"`
	// MemoryPerCallBytes is the slope of memory against calls over the hold, and MemoryGrowthBytes that slope times those calls.
	MemoryPerCallBytes *float64 `json:"memory_per_call_bytes"`
	MemoryGrowthBytes  *float64 `json:"memory_growth_bytes"`
	// CPUPercent is the mean over the hold, where 100 is one core.
	CPUPercent   *float64 `json:"cpu_percent"`
	CPUPerCallMs *float64 `json:"cpu_per_call_ms"`
}

// HistogramBounds are the upper bounds of a Histogram's buckets, in seconds.
var HistogramBounds = [...]float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60}

// Histogram holds the samples behind some Times, in the form that Prometheus takes.
type Histogram struct {
	// UpTo counts the samples that do not exceed each of HistogramBounds.
	UpTo       [len(HistogramBounds)]int64
	Count      int64
	SumSeconds float64
}
