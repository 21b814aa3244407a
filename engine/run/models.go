package run

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/runner"
)

// Agents say how the tests that use an agent run, beside the models of Settings.
type Agents struct {
	// None leaves out every model, even one that the environment names.
	None bool
	// Harnesses are real agents, each as KIND[@VERSION][=MODEL] or acp=COMMAND.
	Harnesses []string
	// Trials, where above 0, replaces the number that a test has. MaxTokens is the run's budget, or 0 for none.
	Trials    int
	MaxTokens int64
	// Require makes an error of a test that would be skipped for want of a model.
	Record, Replay, Require bool
	// Rejudge replays the conversations, and asks the judge again.
	Rejudge bool
	// Prices are each MODEL=INPUT,OUTPUT[,CACHED[,CACHE_WRITE]]. MaxCost and MaxRequests are 0 for no limit.
	Prices      []string
	MaxCost     float64
	MaxRequests int
}

func (s Spec) agentOptions() (options agents.Options, err error) {
	s.Agents.Replay = s.Agents.Replay || s.Agents.Rejudge
	switch a := s.Agents; {
	case a.Record && a.Rejudge:
		return options, errors.New("give --record or --rejudge, not both")
	case a.Record && a.Replay:
		return options, errors.New("give --record or --replay, not both")
	case a.Trials < 0 || a.Trials > runner.MostRepeats:
		return options, fmt.Errorf("--trials must be from 1 to %d", runner.MostRepeats)
	case a.Replay && a.Trials > 1:
		return options, errors.New("--trials cannot be used with --replay: a replay only repeats its recording")
	}
	options = agents.Options{
		Trials: s.Agents.Trials, Record: s.Agents.Record, Replay: s.Agents.Replay, Rejudge: s.Agents.Rejudge, Require: s.Agents.Require,
	}
	if options.Budget, err = s.Agents.budget(); err != nil {
		return options, err
	}
	for i, name := range s.Models {
		if name == "" || slices.Contains(s.Models[:i], name) {
			return options, fmt.Errorf("--model: %q is empty or given twice", name)
		}
		model, err := chosenModel(name, "")
		if err != nil {
			return options, err
		}
		options.Models = append(options.Models, model)
	}
	if options.Models, err = withHarnesses(options.Models, s.Agents.Harnesses); err != nil {
		return options, err
	}
	if options.Fallback, err = chosenModel("", "MCPE2E_MODEL"); err != nil {
		return options, err
	}
	options.Judge, err = s.Judge()
	return options, err
}

func (a Agents) budget() (*agent.Budget, error) {
	switch {
	case a.MaxTokens < 0:
		return nil, errors.New("--max-tokens must be above zero")
	case a.MaxRequests < 0:
		return nil, errors.New("--max-model-requests must be above zero")
	case !(a.MaxCost >= 0):
		return nil, errors.New("--max-cost must be above zero")
	}
	budget := &agent.Budget{MaxTokens: a.MaxTokens, MaxCost: a.MaxCost, MaxRequests: a.MaxRequests, Prices: map[string]agent.Price{}}
	for _, text := range a.Prices {
		model, price, err := agent.ParsePrice(text)
		if err != nil {
			return nil, fmt.Errorf("--price: %w", err)
		}
		budget.Prices[model] = price
	}
	return budget, nil
}

func withHarnesses(models []*agents.Model, harnesses []string) ([]*agents.Model, error) {
	for _, text := range harnesses {
		model, err := agents.NamedHarness(text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(models, func(other *agents.Model) bool { return other.Label() == model.Label() }) {
			return nil, fmt.Errorf("--harness: two harnesses are both called %q", model.Label())
		}
		models = append(models, model)
	}
	return models, nil
}

// Judge returns the model that judges, or nil if neither the Settings nor the environment name one.
func (s Settings) Judge() (*agents.Model, error) {
	return chosenModel(s.JudgeModel, "MCPE2E_JUDGE_MODEL")
}

// chosenModel returns the model that a flag names, else a variable, else nil.
func chosenModel(flag, variable string) (*agents.Model, error) {
	name := cmp.Or(flag, os.Getenv(variable))
	if name == "" {
		return nil, nil
	}
	model, err := agents.NamedModel(name)
	model.Demanded = flag != ""
	return model, err
}
