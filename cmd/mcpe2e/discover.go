package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mcpe2e/engine/author/discover"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
)

// The limits on a search.
const (
	mostPrompts = 1000
	mostReruns  = 10
)

type discoverFlags struct {
	draftingFlags
	search      discover.Search
	suggest     bool
	measurement discover.Measurement
}

func newDiscoverCommand(program *run.Program) *cobra.Command {
	f := discoverFlags{draftingFlags: draftingFlags{program: program}}
	command := &cobra.Command{
		Use:   "discover TARGET",
		Short: "Use a model to find prompts that break a server",
		Long: `A model writes user prompts for the server's tools, and each prompt is run and judged. Later rounds aim at tools that
have not been called yet, and at weak spots. Failures are rerun, grouped by cause, and written as regression tests.
Only tools that are marked read-only are called, unless --allow-tool names others. No file is overwritten.

Exit codes: 0 nothing failed; 1 a failure was confirmed; 2 a wrong command line; 3 no verdict, or the search was cut short; 130 interrupted.

` + targetHelp,
		Example: `  mcpe2e discover demo --model openai/NAME --html found.html
  mcpe2e discover https://example.com/mcp --model openai/NAME --prompts 60 --out found_test.star`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkJobs(command, f.Jobs); err != nil {
				return err
			}
			return f.run(command.Context(), args)
		},
	}
	f.draftingFlags.register(command)
	registerReports(command, &f.Output.Reports)
	flags := command.Flags()
	_ = flags.MarkHidden("verbose")
	flags.StringVarP(&f.out, "out", "o", "discovered_test.star", "write the regression tests to this new `FILE` (- for standard output)")
	flags.StringVar(&f.model, "model", "", "write and answer the prompts with the model `PROVIDER/NAME` (default: $MCPE2E_MODEL)")
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "try at most `N` prompts at once (default: the number of cores, and at least 4)")
	flags.IntVar(&f.search.Prompts, "prompts", 24, "try at most `N` prompts")
	flags.IntVar(&f.search.Rounds, "rounds", 3, "spread the prompts over `N` rounds")
	flags.IntVar(&f.search.Reruns, "reruns", 2, "confirm a failure only if it happens again in `N` reruns")
	flags.BoolVar(&f.suggest, "suggest", false, "propose better descriptions for the tools behind confirmed failures, and measure each")
	flags.IntVar(&f.measurement.Prompts, "suggest-prompts", 16, "measure the suggestions on `N` new prompts")
	flags.IntVar(&f.measurement.Trials, "suggest-trials", 2, "try each new prompt `N` times, with and without the suggestion")
	return command
}

func (f *discoverFlags) check() error {
	switch s := f.search; {
	case s.Prompts < 1 || s.Prompts > mostPrompts || s.Rounds < 1 || s.Rounds > mostPrompts:
		return fmt.Errorf("--prompts and --rounds must be from 1 to %d", mostPrompts)
	case s.Reruns < 0 || s.Reruns > mostReruns:
		return fmt.Errorf("--reruns must be from 0 to %d", mostReruns)
	case f.measurement.Prompts < 1 || f.measurement.Prompts > mostPrompts || f.measurement.Trials < 1 || f.measurement.Trials > mostReruns:
		return fmt.Errorf("--suggest-prompts must be from 1 to %d, and --suggest-trials from 1 to %d", mostPrompts, mostReruns)
	case f.out == "":
		return errors.New("--out is empty")
	case slices.Contains(f.Output.Paths(), f.out):
		return fmt.Errorf("--out and a report both name %s", f.out)
	}
	return cmp.Or(checkNew(f.out), f.Output.Check())
}

func (f *discoverFlags) run(ctx context.Context, args []string) error {
	if err := f.check(); err != nil {
		return err
	}
	f.modelVariable = "MCPE2E_MODEL"
	testbed, origin, err := f.prepare(args)
	if err != nil {
		return err
	}
	if f.model == "" {
		return errors.New("discover needs a model: give --model PROVIDER/NAME")
	}
	if err := f.survey(ctx, testbed); err != nil {
		return err
	}
	testbed.Options.Header.Suite = "discover " + testbed.Server().Name
	f.search.Testbed, f.search.ModelName = testbed, f.model
	f.search.Writer, err = testbed.Writer()
	if err = cmp.Or(err, testbed.RequireTools()); err != nil {
		return f.program.Fail(ctx, err)
	}
	found, err := f.search.Run(ctx)
	if err != nil {
		return f.program.Fail(ctx, err)
	}
	console := f.program.Console(append(f.Output.Paths(), f.out))
	show := func(lines []string) {
		for _, line := range lines {
			fmt.Fprintln(console, view.Printable(f.program.Masker.Mask(line)))
		}
	}
	show(found.Lines())
	err = f.Output.Write(result.MaskAll(f.program.Masker, found.Run), os.Stdout, console)
	if script := f.search.Regressions(found); script != nil {
		err = errors.Join(err, f.writeScript(script, origin))
	} else {
		fmt.Fprintln(os.Stderr, "No failure was confirmed, so no script was written.")
	}
	if f.suggest && ctx.Err() == nil {
		lines, failure := f.search.Suggest(ctx, found, f.measurement)
		show(lines)
		err = errors.Join(err, failure)
	}
	return f.program.Conclude(found.Run, err)
}
