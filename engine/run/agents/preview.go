package agents

import (
	"slices"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
)

// The limits on previews, which a reader of the event stream may keep in memory.
const (
	maxPreviewedBytes = 2 << 10
	previewBytes      = 8 << 20
	// previewOverhead stands for the members of an event, or of a call, beside their texts.
	previewOverhead = 300
)

// previewer returns the watcher that puts a conversation's messages on the event stream.
func previewer(s *runner.Scope, c *Conversation) agent.Watcher {
	state, test := stateOf(s), s.Test()
	number := state.previewed.Add(1)
	return func(index int, step agent.Step) {
		size := previewOverhead * (1 + len(step.Calls))
		message := step.Report(func(text string) string {
			size += min(len(text), maxPreviewedBytes)
			return result.Shorten(text, maxPreviewedBytes)
		})
		if state.previewedBytes.Add(int64(size)) > previewBytes {
			return
		}
		test.Emit(result.Event{Type: result.AgentProgressed, Agent: &result.AgentProgress{
			Conversation: number, Index: index, Model: c.modelName(), Message: message, Calling: slices.ContainsFunc(step.Calls, agent.Call.UnderWay),
		}})
	}
}
