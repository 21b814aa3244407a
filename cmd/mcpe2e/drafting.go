package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpe2e/engine/author/generate"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/system/host"
)

// draftingFlags are those of the commands that try drafts on a server, and write a script.
type draftingFlags struct {
	targetFlags
	program    *run.Program
	allow      []string
	out, model string
	// modelVariable, where set, names the model that --model does not.
	modelVariable string
	modelTimeout  time.Duration
}

func (f *draftingFlags) register(command *cobra.Command) {
	f.targetFlags.register(command)
	flags := command.Flags()
	flags.StringArrayVar(&f.allow, "allow-tool", nil, "also call this `TOOL`, which is not marked read-only (repeatable)")
	flags.StringVar(&f.JudgeModel, "judge-model", "", judgeModelHelp+", else the model)")
	flags.Int64Var(&f.Agents.MaxTokens, "max-tokens", 500_000, "stop calling models after `N` tokens; 0 means no limit")
	flags.DurationVar(&f.modelTimeout, "model-timeout", 0, "wait at most this `DURATION` for each reply of a model (default: 5m)")
	registerModelLimits(command, &f.Agents)
}

// prepare reads the command line. Its error is a mistake there.
func (f *draftingFlags) prepare(args []string) (*generate.Testbed, generate.Origin, error) {
	if f.modelTimeout < 0 {
		return nil, generate.Origin{}, errors.New("--model-timeout must be above zero")
	}
	server, err := f.server(f.program, args)
	if err != nil {
		return nil, generate.Origin{}, err
	}
	if f.model = cmp.Or(f.model, os.Getenv(f.modelVariable)); f.model != "" {
		f.Models = []string{f.model}
	}
	// The testbed names each script that it tries.
	f.Script, f.Seed, f.Agents.Require, f.Vars, f.LoadLimits = "draft", new(int64), true, generate.TrialLoad, generate.TrialLimits
	options, err := f.Options(f.program)
	if err != nil {
		return nil, generate.Origin{}, err
	}
	testbed := &generate.Testbed{Progress: f.program.Say, Options: options.Options, Agents: options.Agents}
	testbed.SetModelTimeout(f.modelTimeout)
	err = testbed.Confine(server, f.allow, len(f.headers)+len(f.env) > 0)
	return testbed, generate.OriginOf(server, f.place(filepath.Dir(f.out), f.program.Masker)), err
}

// survey fills in what the testbed's server offers.
func (f *draftingFlags) survey(ctx context.Context, testbed *generate.Testbed) error {
	if err := testbed.Survey(ctx); err != nil {
		return f.program.Fail(ctx, err)
	}
	return testbed.CheckGuard()
}

// checkNew refuses, before the work, a file that exists.
func checkNew(path string) error {
	if _, err := os.Lstat(path); path == run.StandardOutput || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return result.Failf(result.KindConfig, "%s exists, and is never overwritten", path).WithHint("choose another file name with --out")
}

// writeNew writes a file that does not exist, with secrets masked. Where it cannot, the text goes to standard output, so that the work is not lost.
func (f *draftingFlags) writeNew(path, text string) error {
	if text = f.program.Masker.Mask(text); path == run.StandardOutput {
		_, err := fmt.Print(text)
		return err
	}
	if err := host.Create(path, text); err != nil {
		fmt.Print(text)
		return fmt.Errorf("%w; its text went to standard output", err)
	}
	f.program.Say("Wrote %s.", path)
	return nil
}

// writeScript writes a script with its data, and repeats what its reader must know.
func (f *draftingFlags) writeScript(script *generate.Script, origin generate.Origin) error {
	for _, note := range script.Notes {
		f.program.Say("%s", note)
	}
	if len(origin.Variables) > 0 {
		f.program.Say("To run the script, set %s.", strings.Join(origin.Variables, ", "))
	}
	err := f.writeNew(f.out, script.Text(origin))
	if script.Data.Text != "" {
		err = errors.Join(err, f.writeNew(filepath.Join(filepath.Dir(f.out), script.Data.Name), script.Data.Text))
	}
	return err
}
