package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

// KindTools is the kind of an entry that describes tools.
const KindTools = "tools"

// Kinds lists those of an Entry.
var Kinds = []string{KindTools, "system", "user", "assistant", "tool_call", "tool_result", "tool_error", "answer"}

// Entry is one thing that happened, as a judge reads it.
type Entry struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// isGiven reports whether the entry is something that the agent was given, which cannot show what it did.
func (e Entry) isGiven() bool { return e.Kind == KindTools || e.Kind == "system" || e.Kind == "user" }

// Trace is all that a judge reads.
type Trace []Entry

// TraceOfText is the trace of an answer alone.
func TraceOfText(text string) Trace { return Trace{{"answer", text}} }

// TraceOf lists what an agent was told and did. Its thinking is left out, since no user sees that.
func TraceOf(transcript *agent.Transcript) (trace Trace) {
	if len(transcript.Tools) > 0 {
		trace = append(trace, Entry{KindTools, describeTools(transcript)})
	}
	for _, text := range []string{transcript.System, transcript.Instructions} {
		if text != "" {
			trace = append(trace, Entry{"system", text})
		}
	}
	for _, step := range transcript.Steps {
		switch {
		case step.Role == result.RoleUser:
			trace = append(trace, Entry{"user", step.Text})
		case len(step.Calls) == 0:
			trace = append(trace, Entry{"answer", step.Text})
		case step.Text != "":
			trace = append(trace, Entry{"assistant", step.Text})
		}
		for _, call := range step.Calls {
			outcome := Entry{"tool_result", call.Told().Text}
			if !call.OK() {
				outcome.Kind = "tool_error"
			}
			trace = append(trace, Entry{"tool_call", toolName(call, transcript) + " " + string(call.Arguments)}, outcome)
		}
	}
	return trace
}

// describeTools lists the tools with their descriptions, and the schemas of those that were called, which may give a value's unit.
// The text does not depend on the order in which a server lists tools or members.
func describeTools(transcript *agent.Transcript) string {
	calls := transcript.Calls()
	var lines []string
	for _, tool := range transcript.Tools {
		line := toolName(agent.Call{Server: tool.Server, Tool: tool.Name}, transcript) + ": " + gjson.GetBytes(tool.Definition, "description").Str
		if slices.ContainsFunc(calls, func(call agent.Call) bool { return call.Server == tool.Server && call.Tool == tool.Name }) {
			line += "\n  " + gjson.GetBytes(tool.Definition, `{inputSchema,outputSchema}|@pretty:{"sortKeys":true}|@ugly`).Raw
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// toolName adds the server where the name alone does not say which tool was called.
func toolName(call agent.Call, transcript *agent.Transcript) string {
	for _, tool := range transcript.Tools {
		if call.Server != "" && tool.Name == call.Tool && tool.Server != call.Server {
			return call.Server + "__" + call.Tool
		}
	}
	return call.Tool
}

// Shown returns the criteria and a trace as a judge may see them: with no secret, and with something to quote in every entry.
// Secrets are numbered alike in both, so that a judge can still see one leak, or the wrong one given.
func (r Rubric) Shown(trace Trace, masker *result.Masker) (rubric Rubric, shown Trace) {
	var secrets []string
	hidden := func(text string) string {
		return masker.Mask(masker.Conceal(text, func(secret string) string {
			if !slices.Contains(secrets, secret) {
				secrets = append(secrets, secret)
			}
			return fmt.Sprintf("<secret-%d>", slices.Index(secrets, secret)+1)
		}))
	}
	r.Criteria = slices.Clone(r.Criteria)
	for i, criterion := range r.Criteria {
		r.Criteria[i].Text = hidden(criterion.Text)
	}
	for _, entry := range trace {
		switch {
		case strings.TrimSpace(entry.Text) == "":
			entry.Text = "(empty)"
		case entry.Kind == KindTools:
			// Recordings of format 1 lack this entry, so it must not take a number.
			entry.Text = masker.Mask(entry.Text)
		default:
			entry.Text = hidden(entry.Text)
		}
		shown = append(shown, entry)
	}
	return r, shown
}
