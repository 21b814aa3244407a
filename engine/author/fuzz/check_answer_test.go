package fuzz

import (
	"testing"

	"mcpe2e/engine/mcp/sample"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

func TestAnswerChecks(t *testing.T) {
	text := func(text string) wire.Reply {
		return wire.Reply{Result: []byte(`{"content":[{"type":"text","text":` + sample.Quote(text) + `}]}`)}
	}
	refusal := func(code int, message string) wire.Reply {
		return wire.Reply{Error: &result.Failure{Code: code, Message: message}}
	}
	for _, c := range []struct {
		name, args string
		reply      wire.Reply
		// want is the kind, followed by a question mark for a guess.
		want string
	}{
		{"an internal error", `{}`, refusal(internalError, "boom"), "crash"},
		{"a refusal sent as an internal error", `{}`, refusal(internalError, "Order not found"), "crash?"},
		{"an internal error on invalid input", `{"count":"x"}`, refusal(internalError, "boom"), ""},
		{"a backend that is down", `{}`, refusal(internalError, "fetch failed"), ""},
		{"a runtime error", `{}`, refusal(0, "Cannot read properties of undefined (reading 'x')"), "crash"},
		{"a parser's message", `{}`, refusal(0, `Unexpected token 'x', "x" is not valid JSON`), ""},
		{"a tool that must run as a task", `{}`, refusal(0, "MCP error -32601: requires task augmentation"), ""},
		{"a trace in a document", `{}`, text("# Debugging\nTraceback (most recent call last):\n"), ""},
		{"a trace as a success", `{}`, text("Traceback (most recent call last):\n"), "stack_trace error_as_success?"},
		{"an error as a success", `{}`, text("Database error: no such table"), "error_as_success?"},
		{"an error in JSON", `{}`, text(`{"status":"error","message":"no"}`), "error_as_success?"},
		{"an error in the SDK's wrapper", `{}`, text(`{"result":{"error":"no"}}`), "error_as_success?"},
		{"a backend that refuses the server's key", `{}`, refusal(internalError, "Request failed: 401 Unauthorized"), "crash?"},
		{"an error that was asked for", `{"mode":"error"}`, text("Error: as you wish"), ""},
		{"one item's error in a batch", `{}`, text(`{"results":[{"error":"no"}]}`), ""},
		{"the record of a failed job", `{}`, text(`{"id":1,"error":"no disk"}`), ""},
		{"a heading about errors", `{}`, text("# Error handling: a guide"), ""},
		{"a wrong type", `{"count":"x"}`, text("Done"), "accepts_invalid"},
		{"a number that is clamped", `{"count":10}`, text("Done"), "accepts_invalid?"},
		{"null for an option", `{"count":null}`, text("Done"), ""},
		{"half an emoji", `{}`, wire.Reply{Result: []byte(`{"content":[{"type":"text","text":"a\ud83d"}]}`)}, "output_schema"},
		{"a whole emoji", `{}`, wire.Reply{Result: []byte(`{"content":[{"type":"text","text":"a\ud83d\ude00"}]}`)}, ""},
	} {
		a, got := newAnswer(c.reply, nil), ""
		a.args, a.tool = []byte(c.args), newTool([]byte(`{"name":"add_order","inputSchema":{"type":"object","properties":{"count":{"type":"integer","maximum":9}}}}`))
		for _, check := range answerChecks {
			if b := checkAnswer(check.kind, a); b != nil {
				got += map[bool]string{true: " "}[got != ""] + string(b.kind) + map[bool]string{true: "?"}[b.unproven]
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
