package runner

// AgentOptions are what the command line says of models.
type AgentOptions struct{}

// Model is what a test's agent runs on.
type Model struct{}

// Label tells a model from the others in ids.
func (m *Model) Label() string { return "" }

// runAgents is what a run keeps of models, and testAgents what one execution does.
type (
	runAgents  struct{}
	testAgents struct{}
)

// models gives those that the test runs on, once each.
func (d *definition) models() []*Model { return d.Models }

// trials says how often the test runs. Below 2 it has no trials.
func (d *definition) trials() int { return d.Trials }

// endAgents follows the test's clean-up, and precedes its verdict.
func (e *execution) endAgents() {}
