package view

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// openingMethods are those that the client sends unasked when it connects.
var openingMethods = []string{"server/discover", "initialize", "logging/setLevel"}

// CallLines lists the requests of a test in order, with their replies, under the steps that they belong to.
// It leaves out the handshake and notifications. Of a test with trials, it lists the trial that Telling returns.
func CallLines(test *result.Test) []Line {
	outcome, trial := Telling(test)
	calls := slices.DeleteFunc(slices.Clone(outcome.Trace), func(exchange result.Exchange) bool {
		return slices.Contains(openingMethods, exchange.Method) || strings.HasPrefix(exchange.Method, "notifications/")
	})
	if len(calls)+outcome.TraceDropped == 0 {
		return nil
	}
	title := "calls"
	if trial > 0 {
		title += " of trial " + Count(trial)
	}
	if outcome.TraceDropped > 0 {
		title += " (the limit on a trace left out " + Plural(outcome.TraceDropped, "message") + ")"
	}
	lines, steps := []Line{{{title + ":", Muted}}}, outcome.Steps
	for i, call := range calls {
		for ; len(steps) > 0 && steps[0].StartMs <= call.StartMs; steps = steps[1:] {
			lines = append(lines, Line{{"  step: ", Muted}, plain(Brief(steps[0].Name, 300))})
		}
		lines = append(lines, exchangeLines(i+1, call)...)
	}
	return lines
}

func exchangeLines(number int, call result.Exchange) []Line {
	direction := " on "
	if call.FromServer {
		direction = " from "
	}
	head := Line{{"  " + Count(number) + ". ", Muted}, plain(Brief(strings.TrimSpace(call.Method+" "+call.Name)+direction+call.Server, 300)), {"  " + Duration(call.DurationMs), Muted}}
	if call.Error != "" {
		head = append(head, Span{"  " + OneLine(string(call.Error)), Bad})
	}
	lines := []Line{head}
	add := func(label, text string) {
		if text != "" && text != "{}" {
			lines = append(lines, Line{{"     | " + label, Muted}, plain(Brief(text, FieldBytes))})
		}
	}
	add("arguments  ", argumentsOf(call))
	// The client lists the tools before its first call, and that list would bury the calls.
	if call.Method != "tools/list" || call.Error != "" {
		add("reply      ", replyOf(call.Response))
	}
	return lines
}

// argumentsOf returns the params that the test chose. A message that was cut is read as far as it goes.
func argumentsOf(call result.Exchange) string {
	params := gjson.Get(call.Request, "params")
	if arguments := params.Get("arguments"); arguments.Exists() {
		return arguments.Raw
	}
	return objectWithout(params, func(key, value gjson.Result) bool {
		return key.Str == "_meta" || call.Name != "" && value.Str == call.Name
	})
}

// replyOf returns a response's error or result, without the members that are the same in every result.
func replyOf(response string) string {
	if refusal := gjson.Get(response, "error"); refusal.IsObject() {
		return refusal.Raw
	}
	answer := gjson.Get(response, "result")
	switch {
	case !answer.IsObject():
		return response
	case !gjson.Valid(answer.Raw):
		return answer.Raw
	}
	return objectWithout(answer, func(key, value gjson.Result) bool {
		return key.Str == "resultType" && value.Str == "complete" || key.Str == "_meta" && value.Get("@keys").Raw == `["io.modelcontextprotocol/serverInfo"]`
	})
}

func objectWithout(object gjson.Result, leaveOut func(key, value gjson.Result) bool) string {
	var members []string
	object.ForEach(func(key, value gjson.Result) bool {
		if !leaveOut(key, value) {
			members = append(members, key.Raw+":"+value.Raw)
		}
		return true
	})
	return "{" + strings.Join(members, ",") + "}"
}
