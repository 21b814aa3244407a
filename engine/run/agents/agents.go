// Package agents runs the agents and judges of tests: it chooses their models, connects them to the
// test's clients, records and replays them, and adds what they did to the test's report.
package agents

import (
	"cmp"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/agent/recording"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script"
)

// Options are a run's settings for models. A pointer to them is an extension of the runner.
type Options struct {
	// Models replace those that test() and defaults() set. Fallback is for tests that have none.
	Models   []*Model
	Fallback *Model
	Judge    *Model
	// Trials, where above 0, replaces the number that a test with an agent has.
	Trials         int
	Record, Replay bool
	// Rejudge, with Replay, asks the judge again and stores its new decisions.
	Rejudge bool
	// Require makes an error of a test that would be skipped for want of a model.
	Require bool
	// Budget is nil for a run with no limits and no prices.
	Budget *agent.Budget
}

// runState is this package's state for one run.
type runState struct {
	// recorded holds the paths of the recordings that this run has made of a pass.
	recorded sync.Map
	// reportedBytes counts the text of the conversations that the report keeps.
	reportedBytes atomic.Int64
	// previewed counts the conversations that the event stream shows as they go on, and previewedBytes their text.
	previewed, previewedBytes atomic.Int64
}

// testState is this package's state for one execution of a test.
type testState struct {
	tapeOnce sync.Once
	tape     *recording.Tape
	tapeErr  error
	// rejudged replaces tape under Rejudge. It holds the replayed conversations too, so that all its ids and times are of one run.
	rejudged *recording.Tape
}

// OptionsOf returns the options of the scope's run.
func OptionsOf(s *runner.Scope) *Options { return runner.Value[Options](&s.Run.Values) }

func stateOf(s *runner.Scope) *runState { return runner.Value[runState](&s.Run.Values) }

// modelsFor returns the models that a test runs on, given those that its script names.
func (o *Options) modelsFor(named []runner.Model) (models []*Model) {
	switch {
	case len(o.Models) > 0:
		return o.Models
	case len(named) == 0 && o.Fallback != nil:
		return []*Model{o.Fallback}
	}
	for _, model := range named {
		models = append(models, model.(*Model))
	}
	return models
}

// Evaluates implements runner.Planner.
func (o *Options) Evaluates(fn *starlark.Function) (kinds []result.EvaluationKind) {
	if script.Reaches("judge", fn) {
		kinds = append(kinds, result.Judged)
	}
	if script.Reaches("evaluate", fn) {
		kinds = append(kinds, result.Deterministic)
	}
	return kinds
}

// Plan implements runner.Planner. A test with no agent runs once, whatever models are named.
// A replay has no trials, since it could only repeat itself.
func (o *Options) Plan(fn *starlark.Function, test runner.TestOptions) (models []runner.Model, trials int) {
	uses := func(builtin string) bool {
		return script.Reaches(builtin, append([]starlark.Value{fn}, test.Cases...)...)
	}
	for _, model := range o.modelsFor(test.Models) {
		models = append(models, model)
	}
	if len(models) > 1 && !uses("agent") {
		models = models[:1]
	}
	switch {
	case o.Replay && test.Trials > 1 && (uses("agent") || uses("judge")):
		return models, 0
	case o.Trials > 0 && uses("agent"):
		return models, o.Trials
	default:
		return models, test.Trials
	}
}

// Variants implements runner.Planner. A variant can change only a test that has an agent.
func (o *Options) Variants(fn *starlark.Function, test runner.TestOptions) []runner.Variant {
	if len(test.Variants) == 0 || !script.Reaches("agent", append([]starlark.Value{fn}, test.Cases...)...) {
		return nil
	}
	return test.Variants
}

// The limits on what a report keeps. Past the first two, a conversation keeps only its figures.
const (
	maxWholeConversations = 20
	conversationBytes     = 64 << 20
	maxModelEntries       = 1000
)

// reportConversation adds a conversation to the outcome, or brings the one that is there up to date.
func reportConversation(s *runner.Scope, kept *result.Conversation, latest result.Conversation) *result.Conversation {
	size := textSize(&latest) - textSize(cmp.Or(kept, &result.Conversation{}))
	s.Test().Edit(func(o *result.Outcome) {
		o.Replayed = o.Replayed || latest.Source == result.SourceReplayed
		if kept == nil && len(o.Conversations) < maxModelEntries {
			kept = new(result.Conversation)
			o.Conversations = append(o.Conversations, kept)
		}
		if kept == nil {
			return
		}
		if len(o.Conversations) > maxWholeConversations || stateOf(s).reportedBytes.Add(int64(size)) > conversationBytes {
			latest.System, latest.Tools, latest.Messages = "", []string{}, []result.Message{}
		}
		*kept = latest
	})
	return kept
}

func textSize(conversation *result.Conversation) int {
	size := len(conversation.System)
	for _, message := range conversation.Messages {
		size += len(message.Text) + len(message.Thinking)
		for _, call := range message.Calls {
			size += len(call.Arguments) + len(call.Result) + len(call.Error)
		}
	}
	return size
}
