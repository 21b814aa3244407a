package run

import (
	"context"
	"fmt"
	"os"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
)

// Baseline holds a run to an earlier one.
type Baseline struct {
	// Name is nil for no baseline. An empty name, as an unset variable leaves, is a mistake.
	Name      *string
	Tolerance compare.Tolerance
}

// readBaseline finds the baseline before any work is done, and before this run can become "last".
// It refuses an output that would overwrite the baseline, after which a second try would pass.
func (p *Pipeline) readBaseline(ctx context.Context) (err error) {
	name := p.Output.Baseline.Name
	if name == nil {
		return nil
	}
	if p.baseline, err = store.ReadIn(ctx, &p.Project.Environment, *name, true); err == nil {
		err = compare.CheckComplete(p.baseline)
	}
	if err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}
	if other := p.baseline.Environment; other != "" && other != p.Project.Environment {
		p.Note(fmt.Sprintf("the baseline was made in the environment %s, which is not this run's", other))
	}
	baseline, _ := os.Stat(*name) // one that is no file is the same as none
	for _, path := range p.Output.Files() {
		if output, err := os.Stat(path); err == nil && os.SameFile(baseline, output) {
			return result.Failf(result.KindConfig, "%s is the baseline, and a failing run would overwrite it", path).
				WithHint("write to another file, and move that over the baseline once the run has passed")
		}
	}
	return nil
}

// BaselineRun returns the run that --baseline names, or nil. It is known from the time that Prepare is called.
func (p *Pipeline) BaselineRun() *result.Run { return p.baseline }

// withholdLabel keeps a run that did not pass from taking its own baseline's label, after which a second try would pass.
func (p *Pipeline) withholdLabel(run *result.Run) {
	if p.baseline != nil && run.Label != "" && run.Label == p.baseline.Label && run.Status != result.Passed {
		p.PrintError(result.Failf(result.KindConfig, "the label %s stays with the baseline, since this run did not pass", run.Label).
			WithHint("to accept the change, run with --label and no --baseline"))
		run.Label = ""
	}
}

// gate judges a run by its pass rate, its coverage and its baseline. It changes the run, and returns the same changes as events.
func (p *Pipeline) gate(run *result.Run) (events []result.Event) {
	judge := func(gate *result.Gate) {
		if run.Regate(gate); gate != nil {
			events = append(events, result.Event{Type: result.GateJudged, Gate: gate})
		}
	}
	if p.MinPassRate != nil {
		judge(run.PassRateGate(*p.MinPassRate))
	}
	if p.MinCoverage != nil && !p.Watched { // Watch mode reruns only some of the scripts.
		judge(run.CoverageGate(*p.MinCoverage))
	}
	if p.baseline == nil || len(run.Tests) == 0 {
		return events
	}
	var gate *result.Gate
	if p.Compare != nil {
		run.Comparison, gate = p.Compare(p.baseline, run)
	} else {
		run.Comparison = compare.Runs(p.baseline, run, p.Output.Baseline.Tolerance)
		gate = compare.Gate(run.Comparison, run)
	}
	events = append(events, result.Event{Type: result.Compared, Comparison: run.Comparison})
	judge(gate)
	return events
}
