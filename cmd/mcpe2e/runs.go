package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"mcpe2e/engine/history/store"
	"mcpe2e/engine/report"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/web/app"
)

// filterFlags choose saved runs.
type filterFlags struct {
	store.Filter
	asJSON bool
}

func (f *filterFlags) register(command *cobra.Command, limit int) {
	flags := command.Flags()
	flags.StringVar(&f.Label, "label", "", "include only runs with this `LABEL`")
	flags.StringVar(&f.Suite, "suite", "", "include only runs of this `SUITE`")
	flags.StringVar(&f.Target, "target-name", "", "include only runs against the target with this `NAME`")
	flags.StringVar(&f.Server, "server", "", "include only runs that used the server with this `NAME`, URL or command line")
	flags.IntVarP(&f.Limit, "limit", "n", limit, "include the newest `N` runs; 0 means all")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
}

func newRunsListCommand() *cobra.Command {
	var f filterFlags
	statuses := []result.Status{result.Passed, result.Failed, result.Errored, result.Interrupted, store.Running}
	command := &cobra.Command{
		Use: "list", Short: "List saved runs, newest first", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if f.Status != "" && !slices.Contains(statuses, f.Status) {
				return fmt.Errorf("--status: got %q, want one of %v", f.Status, statuses)
			}
			return printQuery(command.Context(), f, (*store.Store).List, "No run to list in "+host.StateDir()+".", entryCells,
				"RUN", "STARTED", "STATUS", "PASSED", "TIME", "LABEL", "COMMIT", "SUITE", "TARGET")
		},
	}
	f.register(command, 20)
	command.Flags().StringVar((*string)(&f.Status), "status", "", fmt.Sprintf("include only runs with this `STATUS`, one of %v", statuses))
	return command
}

func entryCells(e store.Entry) []string {
	return []string{
		e.ID, e.StartedAt.Local().Format(time.DateTime), string(e.Status), fmt.Sprintf("%d/%d", e.Summary.Passed, e.Summary.Total),
		view.Duration(e.DurationMs), e.Label, shortCommit(e.Commit, e.Dirty), view.Brief(e.Suite, 60), e.Target,
	}
}

func shortCommit(commit string, dirty bool) string {
	if dirty {
		return fmt.Sprintf("%.7s+", commit)
	}
	return fmt.Sprintf("%.7s", commit)
}

// printQuery prints what a query of the history finds: as JSON, or as a table with a word in every cell, so that cut and awk can read it.
func printQuery[T any](ctx context.Context, f filterFlags, query func(*store.Store, context.Context, store.Filter) ([]T, error),
	whenEmpty string, cellsOf func(T) []string, titles ...string,
) error {
	rows := []T{}
	err := store.Using(ctx, func(history *store.Store) (err error) {
		rows, err = query(history, ctx, f.Filter)
		return err
	})
	switch {
	case err != nil:
		return err
	case f.asJSON:
		return printJSON(os.Stdout, rows)
	case len(rows) == 0:
		_, err := fmt.Println(view.OneLine(whenEmpty))
		return err
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(titles, "\t"))
	for _, row := range rows {
		cells := cellsOf(row)
		for i, cell := range cells {
			cells[i] = cmp.Or(view.OneLine(cell), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // a Builder takes all
	_, err = fmt.Print(text.String())
	return err
}

func newRunsShowCommand() *cobra.Command {
	var asJSON, verbose bool
	command := &cobra.Command{
		Use: "show [RUN]", Short: "Show a saved run (default: the last)", Long: "Prints a saved run's console output again.\n\n" + runHelp,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			saved, err := store.Read(command.Context(), append(args, store.Last)[0], false)
			if err != nil {
				return err
			}
			if asJSON {
				return report.JSON(os.Stdout, saved)
			}
			for _, fact := range [][2]string{
				{"Run", saved.ID}, {"Started", saved.StartedAt.Local().Format(time.DateTime)}, {"Label", saved.Label},
				{"Commit", shortCommit(saved.Commit, saved.Dirty)}, {"Suite", saved.Suite}, {"Target", saved.Target},
			} {
				if fact[1] != "" {
					fmt.Printf("%-8s %s\n", fact[0], view.OneLine(fact[1]))
				}
			}
			for _, server := range saved.Servers {
				fmt.Println("Server  ", view.OneLine(fmt.Sprintf("%s %s (%s, %s)", server.Name, server.Version, server.Transport, server.Protocol)))
			}
			fmt.Println()
			console := report.NewConsoleOn(os.Stdout, verbose)
			console.Replay(saved)
			return run.ConsoleError(console)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the JSON report")
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, verboseHelp)
	return command
}

func newRunsFlakyCommand() *cobra.Command {
	var f filterFlags
	command := &cobra.Command{
		Use: "flaky", Short: "List flaky tests, worst first", Args: cobra.NoArgs,
		Long: `Lists the tests that passed only after a retry, or whose verdict flipped three times or more, in the
newest runs. RATE is the share of a test's runs with a retry or a flip.`,
		RunE: func(command *cobra.Command, _ []string) error {
			return printQuery(command.Context(), f, (*store.Store).Flaky, "No flaky test in the saved runs.", flakinessCells,
				"RATE", "RUNS", "FAILED", "RETRIED", "FLIPS", "TEST")
		},
	}
	f.register(command, 50)
	return command
}

func flakinessCells(f store.Flakiness) []string {
	if f.Quarantined {
		f.ID += " (in quarantine)"
	}
	return []string{view.Percent(f.Rate), view.Count(f.Runs), view.Count(f.Failed), view.Count(f.Retried), view.Count(f.Flips), f.ID}
}

// pruning is the output of runs prune --json.
type pruning struct {
	Removed []string `json:"removed"`
	DryRun  bool     `json:"dry_run"`
}

func newRunsPruneCommand() *cobra.Command {
	var (
		keep      store.Retention
		olderThan string
		asJSON    bool
		done      = pruning{Removed: []string{}}
	)
	command := &cobra.Command{
		Use: "prune", Short: "Delete old runs", Args: cobra.NoArgs,
		Long: `Deletes the runs that neither --keep nor --older-than keeps. These runs are never deleted: runs in progress,
the newest complete run of each label (it may be a baseline), each suite's last run on a named target,
and the runs that the web app's baselines and answers depend on.`,
		Example: "  mcpe2e runs prune --keep 200\n  mcpe2e runs prune --older-than 90d --dry-run",
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if keep.Newest < 0 || olderThan == "" && !command.Flags().Changed("keep") {
				return errors.New("say which runs to keep: --keep N (0 or more), or --older-than AGE")
			}
			if keep.Since, err = parseAge(olderThan); err != nil {
				return err
			}
			ctx := command.Context()
			if keep.Spared, err = app.RunsInUse(ctx, host.StateDir()); err != nil {
				return err
			}
			err = store.Using(ctx, func(history *store.Store) (err error) {
				done.Removed, err = history.Expired(ctx, keep)
				if err != nil || done.DryRun {
					return err
				}
				return history.Prune(ctx, done.Removed)
			})
			switch {
			case err != nil:
			case asJSON:
				err = printJSON(os.Stdout, done)
			case done.DryRun:
				_, err = fmt.Printf("Would delete %s.\n", view.Plural(len(done.Removed), "run"))
			default:
				_, err = fmt.Printf("Deleted %s.\n", view.Plural(len(done.Removed), "run"))
			}
			return err
		},
	}
	flags := command.Flags()
	flags.IntVar(&keep.Newest, "keep", 0, "keep the newest `N` runs")
	flags.StringVar(&olderThan, "older-than", "", "delete only runs that are older than this `AGE`, such as 30d or 12h")
	flags.BoolVar(&done.DryRun, "dry-run", false, "show what would be deleted, without deleting it")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

// parseAge gives the time that is "30d" or "12h" ago, and the zero time for "".
func parseAge(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			return time.Now().AddDate(0, 0, -int(days)), nil
		}
	} else if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return time.Now().Add(-age), nil
	}
	return time.Time{}, fmt.Errorf("--older-than: got %q, want an age such as 30d or 12h", text)
}
