package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
)

// riseFlag is a percentage such as "25%", or "off". It demands the sign, since 2 could be 2% or twice.
type riseFlag float64

func (f *riseFlag) Type() string { return "PERCENT" }

func (f *riseFlag) String() string {
	if math.IsInf(float64(*f), 1) {
		return "off"
	}
	return fmt.Sprintf("%.10g%%", float64(*f)*100)
}

func (f *riseFlag) Set(text string) error {
	if text = strings.TrimSpace(text); strings.EqualFold(text, "off") {
		*f = riseFlag(math.Inf(1))
		return nil
	}
	number, isPercent := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if !isPercent || err != nil || !(percent >= 0) {
		return result.Failf(result.KindConfig, "want a percentage such as 25%%, or off")
	}
	*f = riseFlag(percent / 100)
	return nil
}

func registerTolerance(command *cobra.Command, tolerance *compare.Tolerance) {
	*tolerance = compare.DefaultTolerance
	flags := command.Flags()
	flags.Var((*riseFlag)(&tolerance.Warn), "latency-warn", "flag a tool that is this much slower than in the baseline, or off")
	flags.Var((*riseFlag)(&tolerance.Fail), "latency-fail", "count a tool that is this much slower as a regression, or off")
	flags.BoolVar(&tolerance.Removed, "allow-removed", false, "count it as no regression that a test of the baseline is gone")
	flags.DurationVar(&tolerance.Floor, "latency-floor", tolerance.Floor, "ignore a rise in latency that is smaller than this")
	for _, name := range []string{"latency-fail", "latency-floor"} {
		flag := flags.Lookup(name)
		flag.Value = latencyLimitFlag{flag.Value, tolerance}
	}
}

// latencyLimitFlag is a limit that, once given, applies to small rises outside loads as well.
type latencyLimitFlag struct {
	pflag.Value
	tolerance *compare.Tolerance
}

func (f latencyLimitFlag) Set(text string) error {
	f.tolerance.CallFloor = 0
	return f.Value.Set(text)
}

// baselineFlags hold a run to an earlier one.
type baselineFlags struct {
	// name is nil where the flag is not given. An empty name, as an unset variable leaves, is a mistake.
	name      *string
	tolerance compare.Tolerance
	// run is what name stands for, once read.
	run *result.Run
}

func (f *baselineFlags) register(command *cobra.Command) {
	command.Flags().Var(optionalFlag{&f.name}, "baseline", "fail only on what is worse than in this `RUN`: an id, a label, last, or a JSON report")
	registerTolerance(command, &f.tolerance)
}

// optionalFlag tells an empty value from none.
type optionalFlag struct{ value **string }

func (optionalFlag) Type() string { return "string" }

func (f optionalFlag) Set(text string) error {
	*f.value = &text
	return nil
}

func (f optionalFlag) String() string {
	if *f.value == nil {
		return ""
	}
	return **f.value
}

// read finds the baseline before any work is done, and before this run can become "last".
func (f *baselineFlags) read(ctx context.Context) (err error) {
	if f.name == nil {
		return nil
	}
	if f.run, err = readRun(ctx, *f.name, true); err == nil {
		err = compare.CheckComplete(f.run)
	}
	if err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}
	return nil
}

// checkApartFrom refuses an output that would overwrite the baseline, after which a second try would pass.
func (f *baselineFlags) checkApartFrom(outputs []string) error {
	if f.name == nil {
		return nil
	}
	baseline, _ := os.Stat(*f.name) // one that is no file is the same as none
	for _, path := range outputs {
		if output, err := os.Stat(path); err == nil && os.SameFile(baseline, output) {
			return result.Failf(result.KindConfig, "%s is the baseline, and a failing run would overwrite it", path).
				WithHint("write to another file, and move that over the baseline once the run has passed")
		}
	}
	return nil
}

// withholdLabel keeps a run that did not pass from taking its own baseline's label, for the same reason.
func (f *baselineFlags) withholdLabel(run *result.Run) {
	if f.run != nil && run.Label != "" && run.Label == f.run.Label && run.Status != result.Passed {
		printError(result.Failf(result.KindConfig, "the label %s stays with the baseline, since this run did not pass", run.Label).
			WithHint("to accept the change, run with --label and no --baseline"))
		run.Label = ""
	}
}

// compare gives nil with no baseline, and for a run with no test, which has no verdict to gate.
func (f *baselineFlags) compare(run *result.Run) *result.Comparison {
	if f.run == nil || len(run.Tests) == 0 {
		return nil
	}
	return compare.Runs(f.run, run, f.tolerance)
}

func newRunsCompareCommand() *cobra.Command {
	var (
		tolerance          compare.Tolerance
		asJSON, asMarkdown bool
	)
	command := &cobra.Command{
		Use: "compare OLD [NEW]", Short: "Show how a run (default: the last) differs from an earlier one", Args: cobra.RangeArgs(1, 2),
		Long: `Shows the tests that newly fail, are fixed, added or gone, and the changes in pass rates, latency and tools.
Exits 1 on a regression, and 3 where errors or an interruption leave no verdict.

` + runHelp,
		Example: "  mcpe2e runs compare last~1 last\n  mcpe2e runs compare main.json pull-request.json --markdown",
		RunE: func(command *cobra.Command, names []string) error {
			var runs [2]*result.Run
			for i, name := range append(names, store.Last)[:2] {
				var err error
				// Names count as runs list does, so that an older, better run cannot stand in for an interrupted one.
				if runs[i], err = readRun(command.Context(), name, false); err != nil {
					return err
				}
				if err := compare.CheckComplete(runs[i]); err != nil {
					return failWith(command.Context(), err)
				}
			}
			if runs[0].ID == runs[1].ID && len(names) == 1 {
				return fmt.Errorf("%s is the last run, so name another to compare it with, such as last~1", names[0])
			}
			comparison := compare.Runs(runs[0], runs[1], tolerance)
			judged := result.Run{Tests: runs[1].Tests, Gates: []result.Gate{*compare.Gate(comparison, runs[1])}}
			judged.Judge()

			var err error
			switch {
			case asJSON:
				err = printJSON(os.Stdout, comparison)
			case asMarkdown:
				err = report.ComparisonMarkdown(os.Stdout, comparison)
			default:
				_, err = fmt.Print(report.ComparisonText(comparison, hasColor(os.Stdout)))
			}
			if gate := judged.Gates[0]; !gate.Passed && len(comparison.Regressions) == 0 {
				printError(errors.New(gate.Message))
			}
			if judged.Status == result.Errored {
				printError(fmt.Errorf("no verdict: in run %s, %s", runs[1].ID, cmp.Or(judged.Reason, "tests ended in an error")))
			}
			return conclude(&judged, err)
		},
	}
	registerTolerance(command, &tolerance)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&asMarkdown, "markdown", false, "print Markdown, for a comment on a pull request")
	command.MarkFlagsMutuallyExclusive("json", "markdown")
	return command
}
