package result

// Tokens is what a model was charged for. Input includes Cached, and Output includes thinking.
type Tokens struct {
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
	Cached int64 `json:"cached_tokens,omitempty"`
	// CacheWritten counts the input that the provider added to its cache.
	CacheWritten int64 `json:"cache_write_tokens,omitempty"`
	// Cost is in the currency of the prices that the run was given. A model with no price adds nothing to it.
	Cost float64 `json:"cost,omitempty"`
}

// Add sums two usages.
func (t *Tokens) Add(other Tokens) {
	t.Input, t.Output, t.Cached = t.Input+other.Input, t.Output+other.Output, t.Cached+other.Cached
	t.CacheWritten, t.Cost = t.CacheWritten+other.CacheWritten, t.Cost+other.Cost
}

// Total counts input and output together.
func (t Tokens) Total() int64 { return t.Input + t.Output }

// Source says what stood in a model's place.
type Source string

// Only SourceLive and SourceHarness say anything new about a model.
const (
	SourceLive     Source = "live"
	SourceReplayed Source = "replayed"
	SourceScripted Source = "scripted"
	SourceHarness  Source = "harness"
)

// Conversation is one agent.ask, or all the turns of one agent.session.
type Conversation struct {
	Model  string `json:"model"`
	Source Source `json:"source"`
	// SimulatedUser marks the side of the model that played the user in agent.simulate. Its prompts are the agent's answers.
	SimulatedUser bool   `json:"simulated_user,omitempty"`
	System        string `json:"system,omitempty"`
	// Stubbed is set where a stub answered any of its calls.
	Stubbed bool `json:"stubbed,omitempty"`
	// Tools names those that were offered.
	Tools      []string  `json:"tools"`
	Messages   []Message `json:"messages"`
	Usage      Tokens    `json:"usage"`
	StartMs    float64   `json:"start_ms"`
	DurationMs float64   `json:"duration_ms"`
}

// Role says who spoke.
type Role string

// Tools' results are part of the assistant's message that called them.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
)

// Message is a user's prompt, or one step of the model with the calls that it made.
type Message struct {
	Role       Role        `json:"role"`
	Text       string      `json:"text,omitempty"`
	Thinking   string      `json:"thinking,omitempty"`
	Calls      []AgentCall `json:"calls,omitempty"`
	Usage      Tokens      `json:"usage,omitzero"`
	DurationMs float64     `json:"duration_ms,omitempty"`
}

// AgentCall is a call that a model asked for.
type AgentCall struct {
	Server string `json:"server"`
	Tool   string `json:"tool"`
	// Arguments and Result are JSON as it crossed the wire, unless Shorten cut them.
	Arguments string `json:"arguments"`
	Result    string `json:"result"`
	OK        bool   `json:"ok"`
	// Stubbed is set where the test supplied the result, and the server was not called.
	Stubbed bool `json:"stubbed,omitempty"`
	// Error is what the model was told where the call gave no result, or was never sent.
	Error      string  `json:"error,omitempty"`
	DurationMs float64 `json:"duration_ms"`
}

// EvaluationKind tells a model's opinion from a fact that code established.
type EvaluationKind string

// The kinds of evaluation.
const (
	Judged        EvaluationKind = "judge"
	Deterministic EvaluationKind = "deterministic"
)

// Evaluation is the outcome of one judge() or evaluate().
type Evaluation struct {
	Kind   EvaluationKind `json:"kind"`
	Name   string         `json:"name"`
	Passed bool           `json:"passed"`
	// Score is from 0 to 1.
	Score float64 `json:"score"`
	// Required is set where not passing fails the test.
	Required bool   `json:"required"`
	Reason   string `json:"reason,omitempty"`
	// The rest is set for a judge.
	Model    string      `json:"model,omitempty"`
	Source   Source      `json:"source,omitempty"`
	Criteria []Criterion `json:"criteria,omitempty"`
	Usage    Tokens      `json:"usage,omitzero"`
}

// Criterion is a judge's decision on one thing that was expected.
type Criterion struct {
	Text string `json:"text"`
	// Important is set for one that must hold whatever the score.
	Important bool `json:"important,omitempty"`
	// Verdict is "met", "unmet" or "unknown".
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
	// Evidence holds the quotes that were found in the trace.
	Evidence []string `json:"evidence,omitempty"`
}
