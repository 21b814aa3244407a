package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// Redraw gates and reports saved runs in place of a new one. Several names must be the shards of one run.
func (p *Pipeline) Redraw(ctx context.Context, names []string) error {
	output := p.Output
	if err := errors.Join(output.Check(), spareShards(output.Paths()), p.openChannels()); err != nil {
		return err
	}
	run, err := readWhole(ctx, names)
	if err != nil {
		return err
	}
	p.Project.Environment = run.Environment
	if err := p.readBaseline(ctx); err != nil {
		return err
	}
	if compare.CheckComplete(run) == nil {
		p.gate(run)
	}
	outputErr := output.Write(run, p.Stdout, p.Console(output.Files()))
	if !output.Quiet {
		console := report.NewConsoleOn(p.Console(output.Files()), output.Verbose)
		console.Replay(run)
		outputErr = errors.Join(outputErr, ConsoleError(console))
	}
	p.notify(ctx, run, nil)
	if run.Status == result.Interrupted {
		run.Status = result.Errored // 130 would say that this command was
	}
	return p.finish(ctx, run, outputErr)
}

// spareShards refuses "report --json shard-*.json", which would write over the first of them.
func spareShards(outputs []string) error {
	for _, path := range outputs {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if run, err := host.ReadWith(result.ReadReport, path); err == nil && run.Selection.Shard.Count > 0 {
			return fmt.Errorf("an output flag needs a file of its own, and %s is the report of a shard", path)
		}
	}
	return nil
}

// readWhole returns one run, or else the merger of shards. A lone shard is one of several that are missing.
func readWhole(ctx context.Context, names []string) (*result.Run, error) {
	if len(names) == 0 {
		names = []string{store.Last}
	}
	runs := make([]*result.Run, len(names))
	for i, name := range names {
		var err error
		if runs[i], err = store.Read(ctx, name, false); err != nil {
			return nil, err
		}
	}
	if len(runs) == 1 && runs[0].Selection.Shard.Count == 0 {
		return runs[0], nil
	}
	return result.Merge(runs)
}

// CompareSaved compares two saved runs, of which the second defaults to the last, and passes the comparison to show.
// It returns an ExitCode, which is a failure if there is a regression, or else a mistake in the names.
func (p *Program) CompareSaved(ctx context.Context, names []string, tolerance compare.Tolerance, show func(*result.Comparison) error) error {
	var runs [2]*result.Run
	var environment *string // NEW is read first, and OLD is looked up in its environment.
	for i, name := range slices.Backward(append(names, store.Last)[:2]) {
		var err error
		// Names count as runs list does, so that an older, better run cannot stand in for an interrupted one.
		if runs[i], err = store.ReadIn(ctx, environment, name, false); err != nil {
			return err
		}
		if !strings.HasPrefix(name, store.Last+"~") { // That counts the runs of every environment, so OLD must too.
			environment = &runs[i].Environment
		}
		if err := compare.CheckComplete(runs[i]); err != nil {
			return p.Fail(ctx, err)
		}
	}
	if runs[0].ID == runs[1].ID && len(names) == 1 {
		return fmt.Errorf("%s is the last run, so name another to compare it with, such as last~1", names[0])
	}
	comparison := compare.Runs(runs[0], runs[1], tolerance)
	judged := result.Run{Tests: runs[1].Tests, Gates: []result.Gate{*compare.Gate(comparison, runs[1])}}
	judged.Judge()
	err := show(comparison)
	if judged.Status == result.Errored {
		p.PrintError(fmt.Errorf("no verdict: in run %s, %s", runs[1].ID, cmp.Or(judged.Reason, "tests ended in an error")))
	}
	return p.Conclude(&judged, err)
}
