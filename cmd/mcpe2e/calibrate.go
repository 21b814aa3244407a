package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"mcpe2e/engine/agent/judge"
	"mcpe2e/engine/agent/provider"
	"mcpe2e/engine/author/suite"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/result/stats"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/system/host"
)

type calibrateFlags struct {
	judge       string
	votes, jobs int
}

func newCalibrateCommand(program *run.Program) *cobra.Command {
	var f calibrateFlags
	calibrate := &cobra.Command{
		Use:   "calibrate FILE",
		Short: "Measure how well a judge model agrees with your own labels",
		Long: `Asks the judge to grade each labelled trace in FILE (JSON, JSON lines or YAML), and reports its
agreement with the labels, Cohen's kappa, and how often it passes a trace that should fail.

  [{"query": "...", "answer": "...", "expected": "...", "passed": false}]

Exit codes: 0 measured; 2 a wrong command line or file; 3 the judge gave no verdict on some trace.`,
		Example: "  mcpe2e judge calibrate labelled.json --judge-model openai/NAME",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return f.run(command.Context(), program, args[0]) },
	}
	calibrate.Flags().StringVar(&f.judge, "judge-model", "", judgeModelHelp+")")
	calibrate.Flags().IntVar(&f.votes, "votes", 1, "ask the judge `N` times, and use the majority verdict")
	calibrate.Flags().IntVarP(&f.jobs, "jobs", "j", 4, "judge at most `N` traces at once")
	return calibrate
}

func (f *calibrateFlags) run(ctx context.Context, program *run.Program, file string) error {
	if f.jobs < 1 || f.votes < 1 || f.votes > judge.MostVotes {
		return fmt.Errorf("--jobs must be above zero, and --votes from 1 to %d", judge.MostVotes)
	}
	gate := host.NewGate(host.AllowAll)
	raw, err := gate.Read(file)
	if err != nil {
		return err
	}
	examples, err := suite.Labelled(file, raw)
	if err != nil {
		return err
	}
	chosen, err := run.Settings{JudgeModel: f.judge}.Judge()
	if err != nil {
		return err
	} else if chosen == nil {
		return errors.New("no judge model was given: add --judge-model PROVIDER/NAME")
	}
	warn := func(warning result.Warning) { program.PrintError(errors.New(warning.Message)) }
	model, err := provider.Open(chosen.Spec, provider.Host{Gate: gate, Masker: program.Masker, Warn: warn, KeyVariable: agents.JudgeKeyVariable})
	if err != nil {
		return err
	}
	calibration := judge.Calibrate(ctx, model, examples, f.votes, f.jobs, program.Masker, warn)
	if ctx.Err() != nil {
		return exitCode(result.ExitInterrupted)
	}
	return printCalibration(program.Masker, calibration, len(examples))
}

func printCalibration(masker *result.Masker, c judge.Calibration, examples int) error {
	line := func(heading, text string) {
		fmt.Fprintln(os.Stdout, view.Printable(masker.Mask(fmt.Sprintf("%-13s%s", heading, text))))
	}
	for _, miss := range c.Misses {
		line(miss.Kind, miss.Example+": "+miss.Reason)
	}
	line("judged", fmt.Sprintf("%d of %d", c.Total(), examples))
	line("agreement", rateOf(c.TruePasses+c.TrueFails, c.Total(), "verdicts"))
	if kappa, defined := c.Kappa(); defined {
		line("kappa", fmt.Sprintf("%.2f", kappa))
	} else {
		line("kappa", "not measured: it needs both passes and failures")
	}
	line("false passes", rateOf(c.FalsePasses, c.FalsePasses+c.TrueFails, "labelled failures"))
	line("false fails", rateOf(c.FalseFails, c.FalseFails+c.TruePasses, "labelled passes"))
	if c.Total() < examples {
		return exitCode(result.ExitNoVerdict)
	}
	return nil
}

func rateOf(count, of int, what string) string {
	if of == 0 {
		return "not measured: no " + what
	}
	low, high := stats.Wilson(count, of)
	return fmt.Sprintf("%.0f%% (%d of %d %s; 95%% interval %.0f%% to %.0f%%)", 100*float64(count)/float64(of), count, of, what, 100*low, 100*high)
}
