package agent

import (
	"context"
	"slices"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// Agent holds one conversation.
type Agent interface {
	// Ask gives the steps that followed the prompt, and beside an error those that it got to.
	Ask(ctx context.Context, prompt string) ([]Step, error)
}

// Watcher is shown each step that follows a prompt, by its index among those, and again whenever it has changed.
// It keeps nothing of the step. A nil one does nothing.
type Watcher func(index int, step Step)

// Show calls the watcher, if there is one.
func (w Watcher) Show(index int, step Step) {
	if w != nil {
		w(index, step)
	}
}

// Transcript is what an agent was asked and what it did. Checks, judges and reports read nothing else.
type Transcript struct {
	System string
	// Instructions are the servers', where System does not already hold them.
	Instructions string
	Tools        []Tool
	Steps        []Step
	Duration     time.Duration
}

// Step is a user's prompt, or one reply of the agent with the calls that it made at once.
type Step struct {
	Role           result.Role
	Text, Thinking string
	Calls          []Call
	Usage          result.Tokens
	// Duration is the time that the reply took, without its calls.
	Duration time.Duration
}

// Call is a call that an agent asked for, under the server's own name for the tool.
type Call struct {
	Server, Tool string
	Arguments    []byte
	// Sent is set where it crossed the wire, or where a stub answered it. Stubbed is then set too.
	Sent, Stubbed bool
	Reply         wire.Reply
	// Problem says why there is no reply.
	Problem string
}

// OK says that the server answered, and not with an error.
func (c Call) OK() bool { return c.Sent && c.Problem == "" && c.Reply.Error == nil }

// UnderWay says that the call has no outcome yet, as only a Watcher can see.
func (c Call) UnderWay() bool { return !c.Sent && c.Problem == "" }

// Text is the agent's last reply.
func (t *Transcript) Text() string {
	if last := len(t.Steps) - 1; last >= 0 && t.Steps[last].Role == result.RoleAssistant {
		return t.Steps[last].Text
	}
	return ""
}

// Calls lists those that crossed the wire or that a stub answered.
func (t *Transcript) Calls() (sent []Call) {
	for _, step := range t.Steps {
		for _, call := range step.Calls {
			if call.Sent {
				sent = append(sent, call)
			}
		}
	}
	return sent
}

// Replies counts the agent's steps.
func (t *Transcript) Replies() (count int) {
	for _, step := range t.Steps {
		if step.Role == result.RoleAssistant {
			count++
		}
	}
	return count
}

// Usage sums the steps'.
func (t *Transcript) Usage() (usage result.Tokens) {
	for _, step := range t.Steps {
		usage.Add(step.Usage)
	}
	return usage
}

// What a report keeps of one text: usually, and once the conversation has had its share of bytes.
const (
	longestReported = 16 << 10
	reportedShare   = 256 << 10
	longestPastThat = 200
)

// Report gives the transcript as a report keeps it.
func (t *Transcript) Report() result.Conversation {
	kept := 0
	keep := func(text string) string {
		limit := longestReported
		if kept > reportedShare {
			limit = longestPastThat
		}
		text = result.Shorten(text, limit)
		kept += len(text)
		return text
	}
	conversation := result.Conversation{System: keep(t.System), Tools: []string{}, Usage: t.Usage(), DurationMs: result.Ms(t.Duration)}
	conversation.Stubbed = slices.ContainsFunc(t.Calls(), func(call Call) bool { return call.Stubbed })
	for _, tool := range t.Tools {
		conversation.Tools = append(conversation.Tools, result.Shorten(tool.Name, longestPastThat))
	}
	for _, step := range t.Steps {
		message := step.Report(keep)
		message.Text = result.Shorten(step.Text, longestReported) // an answer is kept whatever came before it
		conversation.Messages = append(conversation.Messages, message)
	}
	return conversation
}

// Report gives the step as a message, with what keep leaves of each text.
func (s Step) Report(keep func(string) string) result.Message {
	message := result.Message{Role: s.Role, Text: keep(s.Text), Thinking: keep(s.Thinking), Usage: s.Usage, DurationMs: result.Ms(s.Duration)}
	for _, call := range s.Calls {
		problem := call.Problem
		if call.Reply.Result == nil && call.Reply.Error != nil {
			problem = call.Reply.Error.Message
		}
		message.Calls = append(message.Calls, result.AgentCall{
			Server: call.Server, Tool: result.Shorten(call.Tool, longestPastThat), OK: call.OK(), DurationMs: result.Ms(call.Reply.Duration),
			Arguments: keep(string(call.Arguments)), Result: keep(string(call.Reply.Result)), Error: keep(problem), Stubbed: call.Stubbed,
		})
	}
	return message
}
