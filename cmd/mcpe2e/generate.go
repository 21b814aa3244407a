package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/author/generate"
	"mcpe2e/engine/history/store"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
)

func draftingCommands(program *run.Program) []*cobra.Command {
	return []*cobra.Command{newGenerateCommand(program), newDiscoverCommand(program), newFuzzCommand(program)}
}

type generateFlags struct {
	draftingFlags
	kind, from, uncovered string
	given                 []string
}

func newGenerateCommand(program *run.Program) *cobra.Command {
	f := generateFlags{draftingFlags: draftingFlags{program: program}}
	command := &cobra.Command{
		Use:   "generate [TARGET]",
		Short: "Write a test script for a server",
		Long: `Writes a script from what a server offers, and runs it before saving it. Without a model, the script tests the lists of
what the server offers, and valid and invalid calls. With --model it drafts workflows, agent cases or a load test.
With --from it turns recorded calls into tests.
Only tools that are marked read-only are called, unless --allow-tool names others. No file is overwritten.

Exit codes: 0 written; 1 the server failed, or a test of the written script did; 2 a wrong command line; 3 nothing could be written.

` + targetHelp,
		Example: `  mcpe2e generate demo --out shop_test.star
  mcpe2e generate demo --model openai/NAME --allow-tool add_to_cart --out flows_test.star
  mcpe2e generate --from last --kind load --out load_test.star`,
		RunE: func(command *cobra.Command, args []string) error { return f.run(command.Context(), args) },
	}
	f.register(command)
	flags := command.Flags()
	flags.StringVarP(&f.out, "out", "o", run.StandardOutput, "write the script to this new `FILE` (- for standard output)")
	flags.StringVar(&f.model, "model", "", "draft the script with the model `PROVIDER/NAME`")
	flags.StringVar(&f.kind, "kind", string(generate.Functional), "write this `KIND` of script: "+strings.Join(generate.Kinds, ", "))
	flags.StringVar(&f.from, "from", "", "write tests from the calls of this `RUN`: an id, a label, last, a JSON report, or a proxy's recording")
	flags.StringVar(&f.uncovered, "uncovered", "", "test only the tools that never succeeded in this `RUN`: an id, a label, last or a JSON report")
	flags.StringArrayVar(&f.given, "arg", nil, "set an argument whose value cannot be generated, as `[TOOL.]NAME=VALUE` (repeatable)")
	_ = command.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(generate.Kinds, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (f *generateFlags) check(args []string) error {
	switch {
	case len(args) == 0 && f.from == "":
		return errors.New("give a TARGET, or --from RUN")
	case !slices.Contains(generate.Kinds, f.kind):
		return fmt.Errorf("--kind: got %q, want one of %s", f.kind, strings.Join(generate.Kinds, ", "))
	case f.from != "" && (f.model != "" || len(f.given) > 0):
		return errors.New("--from takes its calls from the run, so it cannot be used with --model or --arg")
	case f.uncovered != "" && (f.from != "" || f.model != "" || f.kind != string(generate.Functional)):
		return errors.New("--uncovered writes functional tests from schemas, so it cannot be used with --from, --model or --kind")
	case f.kind == string(generate.Agent) && f.model == "":
		return errors.New("--kind agent needs --model")
	case f.out == "":
		return errors.New("--out is empty")
	case f.dataName() != "":
		return errors.Join(checkNew(f.out), checkNew(filepath.Join(filepath.Dir(f.out), f.dataName())))
	}
	return checkNew(f.out)
}

// dataName is that of the CSV file which a model may write beside the script, or "".
func (f *generateFlags) dataName() string {
	if f.model == "" || f.out == run.StandardOutput {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(f.out), ".star") + ".csv"
}

// skipCovered applies --uncovered, and reports whether there is anything left to write.
func (f *generateFlags) skipCovered(ctx context.Context, testbed *generate.Testbed) (left bool, err error) {
	earlier, err := store.Read(ctx, f.uncovered, true)
	if err != nil {
		return false, err
	}
	if left, err = testbed.SkipCovered(earlier); err == nil && !left {
		f.program.Say("Every tool succeeded in run %s, so there is nothing to write.", earlier.ID)
	}
	return left, err
}

func (f *generateFlags) run(ctx context.Context, args []string) error {
	given, err := pairs("--arg", "=", f.given, nil)
	if err = errors.Join(err, f.check(args)); err != nil {
		return err
	}
	var observed *generate.Observed
	var origin generate.Origin
	if f.from != "" {
		if observed, err = generate.ReadObserved(ctx, f.from); err != nil {
			return err
		}
		origin = observed.Origin
	}
	var testbed *generate.Testbed
	if len(args) > 0 {
		if testbed, origin, err = f.prepare(args); err != nil {
			return err
		}
		if err := f.survey(ctx, testbed); err != nil {
			return err
		}
	}
	if f.uncovered != "" {
		if left, err := f.skipCovered(ctx, testbed); !left {
			return err
		}
	}
	script, err := generate.From(ctx, testbed, observed, filepath.Base(f.from), generate.Brief{ModelName: f.model, Kind: generate.Kind(f.kind), Given: given, DataName: f.dataName()})
	if err == nil {
		err = f.writeScript(script, origin)
	}
	switch {
	case err != nil:
		return f.program.Fail(ctx, err)
	case len(script.Failing) > 0:
		return exitCode(result.ExitFailed)
	}
	return nil
}
