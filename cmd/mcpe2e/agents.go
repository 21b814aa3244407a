package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/runner"
)

// agentFlags are those that concern models.
type agentFlags struct {
	agents.Options
	models    []string
	harnesses []string
	judge     string
	maxTokens int64
}

const judgeModelHelp = "judge with this `PROVIDER/NAME` (default: $MCPE2E_JUDGE_MODEL"

func (f *agentFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.models, "model", nil, "run the tests that use an agent on this `PROVIDER/NAME` (repeatable; default: the script's, else $MCPE2E_MODEL)")
	flags.StringArrayVar(&f.harnesses, "harness", nil, "run the tests that use an agent on this `KIND[=MODEL]`: claude-code or codex, or acp=COMMAND (repeatable)")
	flags.StringVar(&f.judge, "judge-model", "", judgeModelHelp+", else the first model)")
	flags.IntVar(&f.Trials, "trials", 0, "run each test that uses an agent `N` times")
	flags.BoolVar(&f.Record, "record", false, "store the models' side of each test beside its script")
	flags.BoolVar(&f.Replay, "replay", false, "take the models' side from the recordings, and reach no model")
	flags.BoolVar(&f.Require, "require", false, "make an error of a test that would be skipped for want of a model, a harness or an optional server")
	flags.Int64Var(&f.maxTokens, "max-tokens", 0, "ask no model anything more once the run has used `N` tokens")
}

func (f *agentFlags) options() (options agents.Options, err error) {
	switch options = f.Options; {
	case f.Record && f.Replay:
		return options, errors.New("give --record or --replay, not both")
	case f.Trials < 0 || f.Trials > runner.MostRepeats:
		return options, fmt.Errorf("--trials must be from 1 to %d", runner.MostRepeats)
	case f.Replay && f.Trials > 1:
		return options, errors.New("--trials cannot go with --replay: a replay only repeats its recording")
	case f.maxTokens < 0:
		return options, errors.New("--max-tokens must be above zero")
	}
	options.Budget = &agent.Budget{Limit: f.maxTokens}
	for i, name := range f.models {
		if name == "" || slices.Contains(f.models[:i], name) {
			return options, fmt.Errorf("--model: %q is empty or given twice", name)
		}
		model, err := chosenModel(name, "")
		if err != nil {
			return options, err
		}
		options.Models = append(options.Models, model)
	}
	if options.Models, err = withHarnesses(options.Models, f.harnesses); err != nil {
		return options, err
	}
	if options.Fallback, err = chosenModel("", "MCPE2E_MODEL"); err != nil {
		return options, err
	}
	options.Judge, err = chosenModel(f.judge, judgeModelVariable)
	return options, err
}

func withHarnesses(models []*agents.Model, harnesses []string) ([]*agents.Model, error) {
	for _, text := range harnesses {
		model, err := agents.NamedHarness(text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(models, func(other *agents.Model) bool { return other.Label() == model.Label() }) {
			return nil, fmt.Errorf("--harness: two are both called %q", model.Label())
		}
		models = append(models, model)
	}
	return models, nil
}

const judgeModelVariable = "MCPE2E_JUDGE_MODEL"

// chosenModel gives the model that a flag names, else a variable, else nil.
func chosenModel(flag, variable string) (*agents.Model, error) {
	name := cmp.Or(flag, os.Getenv(variable))
	if name == "" {
		return nil, nil
	}
	model, err := agents.NamedModel(name)
	model.Demanded = flag != ""
	return model, err
}
