package agents

import (
	"cmp"
	"errors"
	"slices"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/agent/harness"
	"mcpe2e/engine/agent/provider"
	"mcpe2e/engine/agent/recording"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/lazy"
)

// Model is what a test's agent or judge runs on. It does not change once a script holds it.
type Model struct {
	Spec provider.Spec
	// Script, where set, stands in for a provider's model.
	Script agent.Scripted
	// Harness, where set, is a real agent that takes the model's place.
	Harness *harness.Spec
	// Alias, where set, is the model's label.
	Alias string
	// Demanded is set for one that the command line names, which is never skipped for lack of a key.
	Demanded bool
}

// NamedModel reads "PROVIDER/NAME".
func NamedModel(name string) (*Model, error) {
	model := &Model{Spec: provider.Spec{Name: name}}
	return model, model.Spec.Validate()
}

// Label tells a model from the others in ids.
func (m *Model) Label() string {
	if m.isHarness() {
		return cmp.Or(m.Alias, m.Harness.Name())
	}
	return cmp.Or(m.Alias, m.Spec.Name)
}

func (m *Model) isScripted() bool { return m != nil && m.Script != nil }

func (m *Model) identity() recording.Identity {
	if m == nil {
		return recording.Identity{}
	}
	return recording.Identity{Model: m.Label(), Options: m.Spec.Options}
}

// agentModel returns the model that an agent runs on, or nil if there is none. named is the script's choice, and may be nil.
func agentModel(s *runner.Scope, named *Model) (*Model, error) {
	declared, own := s.Test().Models()
	switch choices := OptionsOf(s).modelsFor(declared); {
	case named != nil:
		if len(choices) > 1 || len(OptionsOf(s).Models) > 0 {
			s.Warn(result.Warnf(result.WarnConfig, "the agent names a model of its own, %s, so it did not run on the test's", named.Label()))
		}
		return named, nil
	case !s.Test().TopLevel() || len(choices) == 0:
		model, _ := own.(*Model)
		return model, nil
	case len(choices) > 1:
		return nil, result.Failf(result.KindScript, "the top level runs once, so its agent cannot use several models").
			WithHint("move this code into a test_ function, which runs once for each of them")
	default:
		return choices[0], nil
	}
}

// judgeModel returns one judge for all of a test's models: failing any other, the first of them. It may return nil.
func judgeModel(s *runner.Scope, named, judged *Model) *Model {
	return cmp.Or(named, OptionsOf(s).Judge, firstProviderModel(s, judged))
}

// firstProviderModel returns the first of the test's models that is neither a script nor a harness, else the agent's own if that is neither.
func firstProviderModel(s *runner.Scope, own *Model) *Model {
	declared, _ := s.Test().Models()
	for _, choices := range [][]*Model{OptionsOf(s).modelsFor(declared), {own, OptionsOf(s).Fallback}} {
		for _, model := range choices {
			if model != nil && !model.isScripted() && !model.isHarness() {
				return model
			}
		}
	}
	return nil
}

// modelRole says whether a model acts as the agent, the judge or a simulated user.
type modelRole struct{ name, flag, keyVariable string }

// JudgeKeyVariable holds a key for the judge alone.
const JudgeKeyVariable = "MCPE2E_JUDGE_API_KEY"

var (
	agentRole = modelRole{name: "the agent", flag: "--model"}
	userRole  = modelRole{name: "the user", flag: "user_model = or --judge-model"}
	judgeRole = modelRole{name: "the judge", flag: "--judge-model", keyVariable: JudgeKeyVariable}
)

// openModel returns a provider's model, behind the gate and within the run's budget.
func openModel(s *runner.Scope, model *Model, role modelRole) (agent.Model, error) {
	run := s.Run
	if model == nil {
		return nil, noModel(s, role.name+" has no model; name one with "+role.flag, OptionsOf(s).Rejudge)
	}
	if model.isHarness() {
		return nil, result.Failf(result.KindConfig, "%s needs a model, and %s is a harness", role.name, model.Label())
	}
	spec, gate, err := Reach(run.Servers.Confinement, model.Spec, s.File.Gate)
	if err != nil {
		return nil, err
	}
	opened, err := provider.Open(spec, provider.Host{Gate: gate, Masker: run.Masker, Warn: s.Warn, KeyVariable: role.keyVariable})
	if _, noKey := errors.AsType[*provider.NoKeyError](err); noKey {
		return nil, noModel(s, err.Error(), model.Demanded || OptionsOf(s).Rejudge)
	}
	if err != nil || OptionsOf(s).Budget == nil {
		return opened, err
	}
	warnIfUnpriced(s, spec.Name)
	return OptionsOf(s).Budget.Charge(opened, spec.Name, spec.Service()), nil
}

// warnIfUnpriced warns where the cost that a run reports would leave out a model.
func warnIfUnpriced(s *runner.Scope, name string) {
	if budget := OptionsOf(s).Budget; budget != nil && len(budget.Prices) > 0 && budget.MaxCost == 0 {
		if _, priced := budget.Prices[name]; !priced {
			s.Warn(result.Warnf(result.WarnConfig, "%s has no --price, so the costs leave it out", name))
		}
	}
}

// noModelReason matches the reasons with which openModel skips a test.
var noModelReason = lazy.Regexp(`^the \w+ has no model;|^\S+ needs [A-Z]+_[A-Z]`)

// SkippedForModel reports whether a test was skipped for lack of a model or its key.
func SkippedForModel(test *result.Test) bool {
	return test.Status == result.Skipped && noModelReason().MatchString(test.SkipReason)
}

func noModel(s *runner.Scope, reason string, demanded bool) error {
	// A load cannot be skipped once it has begun, and a recording that was asked for must be made.
	if options := OptionsOf(s); demanded || options.Require || options.Record || s.UnderLoad {
		return result.Failf(result.KindConfig, "%s", reason)
	}
	return &runner.Skip{Reason: reason}
}

// Reach returns the address of a model and the gate that it is reached through. A confined script names one of the confinement's, whose
// address and key come from there alone. With a nil confinement, the script's own gate is used.
func Reach(c *servers.Confinement, spec provider.Spec, gate *host.Gate) (provider.Spec, *host.Gate, error) {
	if c == nil {
		return spec, gate, nil
	}
	i := slices.IndexFunc(c.Models, func(model servers.ConfinedModel) bool { return model.Name == spec.Name })
	switch {
	case i < 0:
		return spec, nil, result.Failf(result.KindConfig, "this script may not use the model %s, which is not registered", spec.Name)
	case spec.BaseURL != "" || spec.APIKey != "" || len(spec.Headers)+len(spec.Extra) > 0:
		return spec, nil, result.Failf(result.KindConfig, "this script may not change how the model %s is reached", spec.Name)
	case c.Models[i].FromEnvironment:
		return spec, host.NewGate(host.AllowAll), nil
	}
	own := c.Models[i]
	variables, hasProvider := provider.Settings(own.Name, own.BaseURL, own.APIKey)
	if !hasProvider {
		spec.BaseURL, spec.APIKey = own.BaseURL, own.APIKey
	}
	return spec, host.NewGate(host.AllowAll).Seeing(variables), nil
}
