package result

import (
	"cmp"
	"fmt"
	"slices"
)

// Fold builds a run's document from its events. The zero value is ready.
type Fold struct {
	header     Header
	placed     []placedTest
	plan       []FilePlan
	servers    []Server
	unreached  []Address
	errors     []*Failure
	warnings   []Warning
	gates      []Gate
	comparison *Comparison
	trend      *Trend
	clients    *Clients
	mutation   *Mutation
	end        *End
	lastMs     float64
	// planned counts the tests known so far, and running holds the ids of those that have started and not ended.
	planned int
	running []string
}

type placedTest struct {
	slot Slot
	test *Test
}

// Add takes the next event.
func (f *Fold) Add(event Event) {
	f.lastMs = event.AtMs
	switch {
	case event.Type == RunStarted && event.Header != nil:
		f.header = *event.Header
	case event.Type == CompileFailed && event.Error != nil:
		f.errors = append(f.errors, event.Error)
	case event.Type == FilePlanned:
		if f.planned += event.Planned; event.Plan != nil {
			f.plan = append(f.plan, *event.Plan)
		}
	case event.Type == TestStarted:
		f.running = append(f.running, event.TestID)
	case event.Type == TestEnded && event.Test != nil && event.Slot != nil:
		f.placed = append(f.placed, placedTest{*event.Slot, event.Test})
		f.running = slices.DeleteFunc(f.running, func(id string) bool { return id == event.Test.ID })
	case event.Type == ServerSeen && event.Server != nil:
		f.servers = append(slices.DeleteFunc(f.servers, func(known Server) bool { return known.compare(*event.Server) == 0 }), *event.Server)
	case event.Type == ServerUnreached && event.Address != nil:
		f.unreached = append(f.unreached, *event.Address)
	case event.Type == GateJudged && event.Gate != nil:
		f.gates = append(f.gates, *event.Gate)
	case event.Type == Compared:
		f.comparison = event.Comparison
	case event.Type == TrendDrawn:
		f.trend = event.Trend
	case event.Type == ClientsJudged:
		f.clients = event.Clients
	case event.Type == Mutated:
		f.mutation = event.Mutation
	case event.Type == Warned && event.Warning != nil:
		f.warnings = append(f.warnings, *event.Warning)
	case event.Type == RunEnded:
		f.end = event.End
	}
}

// Run gives the document so far. Until the end event has come, its status is Interrupted.
func (f *Fold) Run() *Run {
	run := &Run{
		Format: Format, Header: f.header, DurationMs: f.lastMs, Errors: f.errors, Warnings: f.warnings,
		Gates: f.gates, Comparison: f.comparison, Trend: f.trend, Clients: f.clients, Mutation: f.mutation,
		Servers: append([]Server{}, f.servers...), Tests: make([]*Test, len(f.placed)),
	}
	run.Plan = slices.SortedFunc(slices.Values(f.plan), func(a, b FilePlan) int { return cmp.Compare(a.File, b.File) })
	slices.SortFunc(run.Servers, Server.compare)
	run.setUnreached(f.unreached)
	slices.SortStableFunc(f.placed, func(a, b placedTest) int { return a.slot.Compare(b.slot) })
	for i, placed := range f.placed {
		run.Tests[i] = placed.test
	}
	run.Judge()
	switch {
	case f.end == nil:
		run.Status, run.Reason = Interrupted, "the run stopped before its end"
	case f.end.Interrupted:
		run.Status, run.Reason = Interrupted, "the run was interrupted"
	}
	left := &Unfinished{Running: slices.Clone(f.running), NotStarted: max(f.planned-len(f.placed)-len(f.running), 0)}
	if run.Status == Interrupted && left.Count() > 0 {
		run.Unfinished = left
	}
	return run
}

// Judge sets the summary, the scores, the coverage and the verdict from the tests and gates, as for a run that ended.
func (r *Run) Judge() {
	var counted Summary // of the tests that gate
	r.Summary, r.Scores, r.Coverage = Summary{}, scoresOf(r.Tests), CoverageOf(r.Servers)
	for _, test := range r.Tests {
		r.Summary.Count(test.Status)
		if test.Flaky {
			r.Summary.Flaky++
		}
		switch {
		case test.Quarantine == "":
			counted.Count(test.Status)
		case test.Status == Failed || test.Status == Errored:
			r.Summary.Quarantined++
		}
	}
	r.Status, r.Reason = r.verdict(counted)
}

func (r *Run) verdict(counted Summary) (status Status, reason string) {
	shut := slices.IndexFunc(r.Gates, func(gate Gate) bool { return !gate.Passed })
	excusing := slices.IndexFunc(r.Gates, Gate.excuses)
	switch {
	case len(r.Errors) > 0:
		return Errored, "a script does not compile, so no test ran"
	case len(r.Gates) > 0 && counted.Errors > 0 && counted.Failed == 0:
		return Errored, "" // errors lower a pass rate, but say nothing of the server
	case shut >= 0:
		return Failed, r.Gates[shut].Message
	case counted.Failed > 0 && excusing < 0:
		return Failed, ""
	case r.Strict && len(r.Warnings) > 0:
		return Failed, fmt.Sprintf("--strict makes a warning fail the run: %s", r.Warnings[0].Message)
	case counted.Errors > 0:
		return Errored, ""
	case r.Summary.Total == 0 && len(r.Files) == 0:
		return Errored, "no script was found: a folder is searched for files named *_test.star"
	case r.Summary.Total == 0:
		return Errored, "no test was selected"
	case r.Summary.Skipped == r.Summary.Total:
		return Errored, "every test was skipped"
	case counted.Passed+counted.Failed == 0:
		return Errored, "every test that ran is in quarantine"
	case counted.Failed > 0:
		return Passed, r.Gates[excusing].Message
	default:
		return Passed, ""
	}
}

// The exit codes of mcpe2e.
const (
	ExitPassed      = 0
	ExitFailed      = 1
	ExitUsage       = 2
	ExitNoVerdict   = 3
	ExitInterrupted = 130
)

// ExitCode is the code that a process which made this run ends with.
func (r *Run) ExitCode() int {
	switch {
	case r.Status == Passed:
		return ExitPassed
	case r.Status == Failed:
		return ExitFailed
	case r.Status == Interrupted:
		return ExitInterrupted
	case len(r.Errors) > 0:
		return ExitUsage
	default:
		return ExitNoVerdict
	}
}
