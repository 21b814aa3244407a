package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
)

// redrawFlags are those of report.
type redrawFlags struct {
	reportFlags
	baseline    baselineFlags
	notices     noticeFlags
	minPassRate string
	quiet       bool
}

func newReportCommand() *cobra.Command {
	var f redrawFlags
	command := &cobra.Command{
		Use: "report [RUN...]", Short: "Draw a run's reports again, or merge those of its shards",
		Long: `Draws a run (default: the last) in any format. Several runs must be the shards of one, and are merged.
Exits with the run's verdict, or 3 where a shard is missing or the run was interrupted.

` + runHelp,
		Example: "  mcpe2e report last --html report.html\n  mcpe2e report shard-*.json --baseline main.json --junit results.xml",
		RunE:    func(command *cobra.Command, names []string) error { return f.redraw(command.Context(), names) },
	}
	f.reportFlags.register(command)
	f.baseline.register(command)
	f.notices.register(command)
	command.Flags().StringVar(&f.minPassRate, "min-pass-rate", "", "pass if this `SHARE` of all trials and tests does, such as 70%")
	command.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print nothing on the console")
	return command
}

func (f *redrawFlags) redraw(ctx context.Context, names []string) error {
	least, err := parseShare("--min-pass-rate", f.minPassRate)
	if err != nil {
		return err
	}
	if err := errors.Join(f.check(), spareShards(f.paths), f.notices.prepare(), f.baseline.read(ctx), f.baseline.checkApartFrom(f.paths)); err != nil {
		return err
	}
	run, err := readWhole(ctx, names)
	if err != nil {
		return err
	}
	if compare.CheckComplete(run) == nil {
		if comparison := f.baseline.compare(run); comparison != nil {
			run.Comparison = comparison
			run.Regate(compare.Gate(comparison, run))
		}
		if least != nil {
			run.Regate(run.PassRateGate(*least))
		}
	}
	outputErr := f.write(run, consoleFile(f.paths))
	if !f.quiet {
		outputErr = errors.Join(outputErr, showAgain(newConsole(consoleFile(f.paths), f.verbose), run))
	}
	f.notices.send(ctx, run, nil, &f.baseline)
	if run.Status == result.Interrupted {
		run.Status = result.Errored // 130 would say that this command was
	}
	return conclude(run, outputErr)
}

// spareShards refuses "report --json shard-*.json", which would write over the first of them.
func spareShards(outputs []string) error {
	for _, path := range outputs {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if run, err := result.ReadReport(path); err == nil && run.Selection.Shard.Count > 0 {
			return fmt.Errorf("an output flag needs a file of its own, and %s is the report of a shard", path)
		}
	}
	return nil
}

// readWhole gives one run, or else the merger of shards. A lone shard is one of several that are missing.
func readWhole(ctx context.Context, names []string) (*result.Run, error) {
	if len(names) == 0 {
		names = []string{store.Last}
	}
	runs := make([]*result.Run, len(names))
	for i, name := range names {
		var err error
		if runs[i], err = readRun(ctx, name, false); err != nil {
			return nil, err
		}
	}
	if len(runs) == 1 && runs[0].Selection.Shard.Count == 0 {
		return runs[0], nil
	}
	return result.Merge(runs)
}
