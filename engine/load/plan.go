// Package load runs load tests and judges them. It knows neither scripts nor MCP: a User does the work.
//
// Measuring and judging are kept apart. Executors drive users, whose samples a recorder folds into
// one snapshot an interval. A judge merges snapshots, and draws the report and verdict from them alone.
package load

import (
	"time"

	"mcpe2e/engine/result"
)

// The orders in which rows are handed to iterations.
const (
	OrderCycle  = "cycle"
	OrderRandom = "random"
	OrderUnique = "unique"
	OrderPerVU  = "per_vu"
)

// What no load may exceed, whatever its Limits.
const (
	MostVUs     = 100_000
	MostRate    = 1_000_000
	MostGroups  = 200
	LongestLoad = 30 * 24 * time.Hour
)

// Plan says what a load is to do. A zero field means the default, which Resolve fills in.
type Plan struct {
	Name   string
	Groups []Group
	// VUs is the number of users or, with a Rate, the most that may be in use.
	VUs int
	// Duration is the hold. It begins once Ramp and Warmup have both ended, or after the Stages.
	Duration time.Duration
	// Iterations ends the load in Duration's place. Those of the warm-up count.
	Iterations int64
	Ramp       time.Duration
	Stages     []Stage
	// Rate is in iterations a second. With Stages, it only says that their targets are rates.
	Rate float64
	// unreachedRate is set by Resolve to a Rate that was above every stage's target.
	unreachedRate float64
	// Rows is the length of the load's data, or 0 for none.
	Rows      int
	DataOrder string
	Think     Think
	// Warmup is the time, from the very start, that is left out of the figures.
	Warmup       time.Duration
	GracefulStop *time.Duration
	// StartTimeout is how long a scheduled start may wait for a user.
	StartTimeout time.Duration
	Rules        []Rule
	AbortOnFail  bool
	Seed         int64
	// Rotate gives each start under a Rate to the user who has been idle longest, so that all of them take part.
	// Resolve sets it where each user has a row of its own.
	Rotate bool
	// BackOff makes a user whom the server rate-limits pause for as long as it was told to.
	BackOff bool
	// FirstEvents says that the users ask for progress, and that the time to it is measured.
	FirstEvents bool
	// Probe is set on a probe of a capacity search, which is also judged on whether a queue grew.
	Probe bool
	// EveryCall sends each call to Hooks.Calls.
	EveryCall bool
	// Reconnects says that each iteration sets up a session of its own.
	Reconnects bool
	// Sessions is only shown.
	Sessions string
	// TimeLimit is set by Resolve. A load by Iterations that lasts so long is ended, and fails.
	TimeLimit time.Duration
	// Share is set on a worker, which runs only that part of the plan.
	Share Share

	// Start is how long after the first of several scenarios this one begins, and Scenario its index among them.
	Start    time.Duration
	Scenario int
	// Scenarios is set on a worker, in place of all other fields, to its shares of several scenarios.
	Scenarios []Plan `json:",omitempty"`
}

// Group is one function of the mix.
type Group struct {
	Name string
	// Weight is relative to the others'. A group of weight 0 never runs, unless it is the only one.
	Weight float64
	// Rows is the length of the group's own data, or 0 where it takes the load's.
	Rows int
	// UsesRows says that its iterations need a row.
	UsesRows bool
	// Think, unless nil, replaces the load's.
	Think *Think
}

// Think is a pause after each iteration, drawn evenly from Min to Max.
type Think struct{ Min, Max time.Duration }

// Stage moves the users, or the rate, in a straight line from where they were to Target.
type Stage struct {
	Duration time.Duration
	Target   float64
	// Name may be "". Rules can always name a stage by its number.
	Name string
}

// Limits are the operator's bounds on a load. Zero means none.
type Limits struct {
	MaxVUs      int
	MaxDuration time.Duration
}

func (p Plan) thinkOf(group int) Think {
	if own := p.Groups[group].Think; own != nil {
		return *own
	}
	return p.Think
}

// peak is the highest level that the load holds or passes through for any time at all.
func (p Plan) peak() (peak float64) {
	for _, s := range p.profile() {
		peak = max(peak, s.first, s.last)
	}
	return peak
}

// shares gives the groups' weights as fractions of the whole.
func (p Plan) shares() []float64 {
	var sum float64
	for _, group := range p.Groups {
		sum += group.Weight
	}
	shares := make([]float64, len(p.Groups))
	for i, group := range p.Groups {
		shares[i] = group.Weight / sum
	}
	return shares
}

// MeanThink returns the mean pause after an iteration of the mix.
func (p Plan) MeanThink() time.Duration {
	var mean float64
	for group, share := range p.shares() {
		think := p.thinkOf(group)
		mean += share * float64(think.Min+think.Max) / 2
	}
	return time.Duration(mean)
}

// length is how long the load is planned to last, or 0 where only the server's speed decides.
func (p Plan) length() time.Duration {
	switch {
	case p.Iterations == 0:
		return p.profile().length()
	case p.Rate > 0:
		return p.profile().startOf(p.Iterations)
	default:
		return 0
	}
}

// RunsAt reports whether a scenario is certain to be running so long after the first began.
func (p Plan) RunsAt(at time.Duration) bool {
	return at == p.Start || p.Start < at && at < p.Start+p.length()
}

// Starts is how many iterations the load will try, or 0 where only the server's speed decides.
func (p Plan) Starts() int64 {
	if p.Iterations == 0 && p.Rate > 0 {
		return p.profile().starts()
	}
	return p.Iterations
}

// hold is the span that rps is taken over.
func (p Plan) hold() span {
	if p.Iterations > 0 || len(p.Stages) > 0 {
		return span{p.Warmup, forever}
	}
	from := max(p.Ramp, p.Warmup)
	return span{from, from + p.Duration}
}

func (p Plan) shape() result.LoadShape {
	ramp := p.Ramp
	for _, stage := range p.Stages {
		ramp += stage.Duration
	}
	return result.LoadShape{
		VUs: p.VUs, Rate: p.Rate, Iterations: p.Iterations, StartMs: milliseconds(p.Start), Sessions: p.Sessions, ThinkMs: milliseconds(p.MeanThink()),
		PlannedMs: milliseconds(p.length()), RampMs: milliseconds(ramp), WarmupMs: milliseconds(p.Warmup),
	}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
