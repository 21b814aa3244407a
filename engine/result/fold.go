package result

import (
	"fmt"
	"slices"
)

// Fold builds a run's document from its events. The zero value is ready.
type Fold struct {
	header   Header
	placed   []placedTest
	servers  []Server
	errors   []*Failure
	warnings []Warning
	end      *End
	lastMs   float64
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
	case event.Type == TestEnded && event.Test != nil && event.Slot != nil:
		f.placed = append(f.placed, placedTest{*event.Slot, event.Test})
	case event.Type == ServerSeen && event.Server != nil:
		f.servers = append(f.servers, *event.Server)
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
		Servers: append([]Server{}, f.servers...), Tests: make([]*Test, len(f.placed)),
	}
	slices.SortFunc(run.Servers, Server.compare)
	slices.SortStableFunc(f.placed, func(a, b placedTest) int { return a.slot.Compare(b.slot) })
	for i, placed := range f.placed {
		run.Tests[i] = placed.test
		run.Summary.Count(placed.test.Status)
	}
	switch {
	case f.end == nil:
		run.Status, run.Reason = Interrupted, "the run stopped before its end"
	case f.end.Interrupted:
		run.Status, run.Reason = Interrupted, "the run was interrupted"
	default:
		run.Status, run.Reason = run.verdict()
	}
	return run
}

func (r *Run) verdict() (status Status, reason string) {
	switch {
	case len(r.Errors) > 0:
		return Errored, "a script does not compile, so no test ran"
	case r.Summary.Failed > 0:
		return Failed, ""
	case r.Strict && len(r.Warnings) > 0:
		return Failed, fmt.Sprintf("--strict makes a warning fail the run: %s", r.Warnings[0].Message)
	case r.Summary.Errors > 0:
		return Errored, ""
	case r.Summary.Total == 0:
		return Errored, "no test was selected"
	case r.Summary.Passed == 0:
		return Errored, "every test was skipped"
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
