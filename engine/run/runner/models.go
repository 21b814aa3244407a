package runner

import (
	"cmp"
	"errors"
	"regexp"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/agent/harness"
	"mcpe2e/engine/agent/provider"
	"mcpe2e/engine/agent/recording"
	"mcpe2e/engine/result"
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
	// Demanded is set for one that the command line names, which is never skipped for want of a key.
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

// testModels gives all the models of the scope's test. The top level has those of the file.
func (s *Scope) testModels() []*Model {
	if s.test.topLevel {
		return s.File.Run.Agents.modelsOver(s.File.defaults.Models)
	}
	return s.File.Run.Agents.modelsOver(s.test.agents.named)
}

// agentModel gives the model of an agent for which the script names this one, or nil. It may give nil.
func (s *Scope) agentModel(named *Model) (*Model, error) {
	switch choices := s.testModels(); {
	case named != nil:
		if len(choices) > 1 || len(s.File.Run.Agents.Models) > 0 {
			s.Warn(result.Warnf(result.WarnConfig, "the agent names a model of its own, %s, so it did not run on the test's", named.Label()))
		}
		return named, nil
	case !s.test.topLevel || len(choices) == 0:
		return s.test.model, nil
	case len(choices) > 1:
		return nil, result.Failf(result.KindScript, "the top level runs once, so its agent cannot use several models").
			WithHint("move this into a test_ function, which runs once on each")
	default:
		return choices[0], nil
	}
}

// judgeModel gives one judge for all of a test's models: failing any other, the first of them. It may give nil.
func (s *Scope) judgeModel(named, judged *Model) *Model {
	if model := cmp.Or(named, s.File.Run.Agents.Judge); model != nil {
		return model
	}
	for _, choices := range [][]*Model{s.testModels(), {judged, s.File.Run.Agents.Fallback}} {
		for _, model := range choices {
			if model != nil && !model.isScripted() && !model.isHarness() {
				return model
			}
		}
	}
	return nil
}

// modelRole is a use to which a model is put.
type modelRole struct{ name, flag, keyVariable string }

// JudgeKeyVariable holds a key for the judge alone.
const JudgeKeyVariable = "MCPE2E_JUDGE_API_KEY"

var (
	agentRole = modelRole{name: "the agent", flag: "--model"}
	judgeRole = modelRole{name: "the judge", flag: "--judge-model", keyVariable: JudgeKeyVariable}
)

// openModel gives a provider's model, behind the gate and within the run's budget.
func (s *Scope) openModel(model *Model, role modelRole) (agent.Model, error) {
	run := s.File.Run
	if model == nil {
		return nil, s.wantOfModel(role.name+" has no model; name one with "+role.flag, false)
	}
	if model.isHarness() {
		return nil, result.Failf(result.KindConfig, "%s needs a model, and %s is a harness", role.name, model.Label())
	}
	spec, gate, err := run.Servers.Confinement.ReachModel(model.Spec, s.File.Gate)
	if err != nil {
		return nil, err
	}
	opened, err := provider.Open(spec, provider.Host{Gate: gate, Masker: run.Masker, Warn: s.Warn, KeyVariable: role.keyVariable})
	if _, noKey := errors.AsType[*provider.NoKeyError](err); noKey {
		return nil, s.wantOfModel(err.Error(), model.Demanded)
	}
	if err != nil || run.Agents.Budget == nil {
		return opened, err
	}
	return run.Agents.Budget.Charge(opened), nil
}

// wantOfModelReason matches the reasons that openModel gives.
var wantOfModelReason = regexp.MustCompile(`^the \w+ has no model;|^\S+ needs [A-Z]+_[A-Z]`)

// SkippedForModel says whether a test was skipped for want of a model or its key.
func SkippedForModel(test *result.Test) bool {
	return test.Status == result.Skipped && wantOfModelReason.MatchString(test.SkipReason)
}

func (s *Scope) wantOfModel(reason string, demanded bool) error {
	// A load cannot be skipped once it has begun, and a recording that was asked for must be made.
	if options := s.File.Run.Agents; demanded || options.Require || options.Record || s.UnderLoad {
		return result.Failf(result.KindConfig, "%s", reason)
	}
	return &Skip{Reason: reason}
}
