package runner

import (
	"cmp"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/agent/recording"
	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
)

// AgentOptions are what the command line says of models.
type AgentOptions struct {
	// Models replace those that test() and defaults() give. Fallback is for tests that have none.
	Models   []*Model
	Fallback *Model
	Judge    *Model
	// Trials, where above 0, replaces the number that a test with an agent has.
	Trials         int
	Record, Replay bool
	// Require makes an error of a test that would be skipped for want of a model.
	Require bool
	// Budget is nil for a run with no limit on tokens.
	Budget *agent.Budget
}

// runAgents is what a run keeps of models.
type runAgents struct {
	// uses holds the modelUse of each *definition.
	uses sync.Map
	// recorded holds the paths of the recordings that this run has made of a pass.
	recorded sync.Map
	// reportedBytes counts the text of the conversations that the report keeps.
	reportedBytes atomic.Int64
	// previewed counts the conversations that the event stream shows as they go on, and previewedBytes their text.
	previewed, previewedBytes atomic.Int64
}

// testAgents is what one execution keeps of models.
type testAgents struct {
	// named are all the models that the script gave the test.
	named []*Model

	tapeOnce sync.Once
	tape     *recording.Tape
	tapeErr  error
}

// modelUse says what a test's function could ask a model to do.
type modelUse struct{ agent, judge bool }

func (d *definition) modelUse() modelUse {
	uses := &d.file.Run.agents.uses
	if known, ok := uses.Load(d); ok {
		return known.(modelUse)
	}
	roots := append([]starlark.Value{d.fn}, d.Cases...)
	use := modelUse{agent: script.Reaches("agent", roots...), judge: script.Reaches("judge", roots...)}
	uses.Store(d, use)
	return use
}

// modelsOver gives the models of a test for which the script names these.
func (o AgentOptions) modelsOver(named []*Model) []*Model {
	switch {
	case len(o.Models) > 0:
		return o.Models
	case len(named) == 0 && o.Fallback != nil:
		return []*Model{o.Fallback}
	default:
		return named
	}
}

// models gives those that the test runs on, once each. A test with no agent runs once, whatever is named.
func (d *definition) models() []*Model {
	models := d.file.Run.Agents.modelsOver(d.Models)
	if len(models) > 1 && !d.modelUse().agent {
		return models[:1]
	}
	return models
}

// trials says how often the test runs. Below 2 it has no trials, as in a replay, which could only repeat itself.
func (d *definition) trials() int {
	switch options := d.file.Run.Agents; {
	case options.Replay && d.Trials > 1 && d.modelUse() != modelUse{}:
		return 0
	case options.Trials > 0 && d.modelUse().agent:
		return options.Trials
	default:
		return d.Trials
	}
}

// endAgents follows the test's clean-up, and precedes its verdict.
func (e *execution) endAgents() {
	switch tape := e.agents.tape; {
	case tape == nil || e.skipped != nil:
	case e.file.Run.Agents.Record:
		e.saveTape()
	case e.failure == nil && tape.Unused():
		e.record.Warn(result.Warnf(result.WarnConfig, "%s holds more than the test now asks; --record it again", e.tapePath()))
	}
}

// The limits on what a report keeps. Past the first two, a conversation keeps only its figures.
const (
	mostWholeConversations = 20
	conversationBytes      = 64 << 20
	mostModelEntries       = 1000
)

// reportConversation adds a conversation to the outcome, or brings the one that is there up to date.
func (e *execution) reportConversation(kept *result.Conversation, latest result.Conversation) *result.Conversation {
	size := textSize(&latest) - textSize(cmp.Or(kept, &result.Conversation{}))
	e.record.edit(func(o *result.Outcome) {
		o.Replayed = o.Replayed || latest.Source == result.SourceReplayed
		if kept == nil && len(o.Conversations) < mostModelEntries {
			kept = new(result.Conversation)
			o.Conversations = append(o.Conversations, kept)
		}
		if kept == nil {
			return
		}
		if len(o.Conversations) > mostWholeConversations || e.file.Run.agents.reportedBytes.Add(int64(size)) > conversationBytes {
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
