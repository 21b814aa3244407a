package provider

import (
	"cmp"
	"slices"
	"strings"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// The reasons that providers give for ending a reply, in lower case. Gateways pass on those of the
// provider behind them, so one list serves every API.
var (
	answerEndings = []string{"stop", "end_turn", "stop_sequence", "completed"}
	callEndings   = []string{"tool_calls", "tool_use", "function_call"}
	cutEndings    = []string{"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
	// Gemini puts its own reason after a prefix, as in "function_call_filter: MALFORMED_FUNCTION_CALL".
	refusedEnding = lazy.Regexp(`content_filter|refusal|safety|recitation|blocklist|prohibited|spii|guardrail|model_armor|escalation|^language$`)
	failedEnding  = lazy.Regexp(`error|fail|abort|cancel|malformed|function_call_filter|unexpected_tool_call|too_many_tool_calls|` +
		`missing_thought_signature|insufficient_|pause_turn|continuation|_disabled|^other$`)
)

// endingFailure returns an error if the reason says that the provider did not finish the reply.
func (e *endpoint) endingFailure(reason string) error {
	switch lower := strings.ToLower(reason); {
	case slices.Contains(cutEndings, lower):
		return e.cutOff()
	case refusedEnding().MatchString(lower):
		return e.refused(reason)
	case failedEnding().MatchString(lower):
		return e.failf("the reply stopped early: %s", result.Shorten(reason, 200))
	}
	return nil
}

// checkEnding returns an error unless the reply is the model's own answer or calls. A failure that
// was taken for an empty answer would pass every check that a tool was not called.
func (e *endpoint) checkEnding(request agent.Request, reply agent.Reply, reason string) error {
	if err := e.endingFailure(reason); err != nil || len(reply.Calls) > 0 {
		return err
	}
	switch lower := strings.ToLower(reason); {
	case slices.Contains(callEndings, lower):
		return e.failf("the reply ended with %s, but holds no tool call", reason)
	case strings.TrimSpace(reply.Text) != "":
		return nil
	case !slices.Contains(answerEndings, lower):
		return e.failf("the reply has neither text nor a tool call, and the reason for its end is %s", result.Shorten(cmp.Or(reason, "missing"), 200))
	}
	// Models often have nothing to add to a tool's result, but rarely nothing to say to a prompt.
	if request.Schema == nil && request.Messages[len(request.Messages)-1].Results == nil {
		e.host.Warn(result.Warnf(result.WarnConfig, "%s answered a prompt with neither text nor a tool call", e.Name))
	}
	return nil
}
