package judge

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

// longestEntry bounds what a judge reads of one text.
const longestEntry = 64 << 10

// Kinds lists those of an Entry.
var Kinds = []string{"system", "user", "assistant", "tool_call", "tool_result", "tool_error", "answer"}

// Entry is one thing that happened, as a judge reads it.
type Entry struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Trace is all that a judge reads.
type Trace []Entry

// TraceOfText is the trace of an answer alone.
func TraceOfText(text string) Trace { return Trace{{"answer", text}} }

// TraceOf lists what an agent was told and did. Its thinking is left out, since no user sees that.
func TraceOf(transcript *agent.Transcript) (trace Trace) {
	if transcript.System != "" {
		trace = append(trace, Entry{"system", transcript.System})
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

// toolName adds the server where the name alone does not say which tool was called.
func toolName(call agent.Call, transcript *agent.Transcript) string {
	for _, tool := range transcript.Tools {
		if call.Server != "" && tool.Name == call.Tool && tool.Server != call.Server {
			return call.Server + "__" + call.Tool
		}
	}
	return call.Tool
}

// Shown gives the criteria and a trace as a judge may see them: bounded, and with something to quote in every entry.
// Secrets are numbered alike in both, so that a judge can still see one leak, or the wrong one given.
// cut says that some text was too long.
func (r Rubric) Shown(trace Trace, masker *result.Masker) (rubric Rubric, shown Trace, cut bool) {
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
		text := hidden(entry.Text)
		if cut = cut || len(text) > longestEntry; strings.TrimSpace(text) == "" {
			text = "(empty)"
		}
		shown = append(shown, Entry{entry.Kind, result.Shorten(text, longestEntry)})
	}
	return r, shown, cut
}
