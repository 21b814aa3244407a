package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
)

func historyCommands(program *run.Program) []*cobra.Command {
	commands := []*cobra.Command{
		newGroup("runs", "List, show, compare and prune saved runs",
			newRunsListCommand(), newRunsShowCommand(), newRunsCompareCommand(program), newRunsFlakyCommand(), newRunsPruneCommand()),
		newReportCommand(program),
	}
	for _, command := range commands {
		command.PersistentPreRunE = useProjectHistory
	}
	return commands
}

// runHelp ends the help of a command that takes a run.
const runHelp = `A run is named by its id or the start of it, by its --label, by "last", or by the path of its JSON
report. "last~1" is the run before the last, and "main~1" the one that had the label main before.`

func newReportCommand(program *run.Program) *cobra.Command {
	var spec run.Spec
	var minPassRate string
	command := &cobra.Command{
		Use: "report [RUN...]", Short: "Draw a run's reports again, or merge those of its shards",
		Long: `Draws a run (default: the last) in any format. Several runs must be the shards of one, and are merged.
Exits with the run's verdict, or 3 where a shard is missing or the run was interrupted.

` + runHelp,
		Example: "  mcpe2e report last --html report.html\n  mcpe2e report shard-*.json --baseline main.json --junit results.xml",
		RunE: func(command *cobra.Command, names []string) (err error) {
			if spec.MinPassRate, err = run.ParseShare("--min-pass-rate", minPassRate); err != nil {
				return err
			}
			return (&run.Pipeline{Program: program, Spec: spec}).Redraw(command.Context(), names)
		},
	}
	registerVerdict(command, &spec.Output)
	registerMinCoverage(command, &spec)
	command.Flags().StringVar(&minPassRate, "min-pass-rate", "", "pass if this `SHARE` of all trials and tests does, such as 70%")
	return command
}

func newRunsCompareCommand(program *run.Program) *cobra.Command {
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
			return program.CompareSaved(command.Context(), names, tolerance, func(comparison *result.Comparison) error {
				switch {
				case asJSON:
					return printJSON(os.Stdout, comparison)
				case asMarkdown:
					return report.ComparisonMarkdown(os.Stdout, comparison)
				}
				_, err := fmt.Print(report.ComparisonText(comparison, report.HasColor(os.Stdout)))
				return err
			})
		},
	}
	registerTolerance(command, &tolerance)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&asMarkdown, "markdown", false, "print Markdown, for a comment on a pull request")
	command.MarkFlagsMutuallyExclusive("json", "markdown")
	return command
}
