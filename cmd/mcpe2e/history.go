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
const runHelp = `To name a run, use its id or the start of its id, its --label, "last", or the path of its JSON report.
"last~1" is the run before the last, and "main~1" is the previous run that had the label main.`

func newReportCommand(program *run.Program) *cobra.Command {
	var spec run.Spec
	var minPassRate string
	command := &cobra.Command{
		Use: "report [RUN...]", Short: "Render a saved run's reports, or merge the reports of shards",
		Long: `Renders a run (default: the last) in any report format. If you name several runs, they must be shards of one run,
and are merged. The exit code is that of the run, or 3 if a shard is missing or the run was interrupted.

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
	command.Flags().StringVar(&minPassRate, "min-pass-rate", "", "pass if at least this `SHARE` of all trials and tests passes, such as 70%")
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
Exits with 1 on a regression, and with 3 if errors or an interruption prevent a verdict.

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
