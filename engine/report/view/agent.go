package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// StandIn marks a source that says nothing new about a model. It is "" for one that does.
func StandIn(source result.Source) string {
	return map[result.Source]string{result.SourceReplayed: "replayed", result.SourceScripted: "scripted model"}[source]
}

const stubbedMark = "stubbed"

// standIns returns the marks of what stood in for a model or a tool anywhere in a test.
func standIns(test *result.Test) []string {
	var marks []string
	add := func(mark string) {
		if mark != "" && !slices.Contains(marks, mark) {
			marks = append(marks, mark)
		}
	}
	for _, outcome := range test.Outcomes() {
		if outcome.Replayed {
			add(StandIn(result.SourceReplayed))
		}
		for _, conversation := range outcome.Conversations {
			add(StandIn(conversation.Source))
			if conversation.Stubbed {
				add(stubbedMark)
			}
		}
		for _, evaluation := range outcome.Evaluations {
			add(StandIn(evaluation.Source))
		}
	}
	return marks
}

// Tokens gives "1,200 in (800 cached), 85 out", or "" for none.
func Tokens(usage result.Tokens) string {
	if usage == (result.Tokens{}) {
		return ""
	}
	cached := ""
	if usage.Cached > 0 {
		cached = " (" + Count(usage.Cached) + " cached)"
	}
	cost := ""
	if usage.Cost > 0 {
		cost = ", cost " + strconv.FormatFloat(usage.Cost, 'f', 4, 64)
	}
	return Count(usage.Input) + " in" + cached + ", " + Count(usage.Output) + " out" + cost
}

// CriterionMark is the sign of a judge's decision.
func CriterionMark(criterion result.Criterion) Span {
	switch criterion.Verdict {
	case "met":
		return Span{"met", Good}
	case "unmet":
		return Span{"unmet", Bad}
	}
	return Span{"unknown", Warn}
}

func modelName(model string, source result.Source) string {
	if mark := StandIn(source); mark != "" && model != string(source) {
		return Brief(model, 100) + " (" + mark + ")"
	}
	return Brief(model, 100)
}

// agentLines give in short the last conversations of the execution that explains a test,
// and the evaluations that it did not pass.
func agentLines(test *result.Test) []Line {
	const conversationsShown, evaluationLinesShown = 2, 20
	outcome, trial := Telling(test)
	title := "conversation"
	if trial > 0 {
		title += " of trial " + Count(trial)
	}
	var lines, unmet []Line
	// What a simulated user said is in the agent's conversation too.
	conversations := slices.DeleteFunc(slices.Clone(outcome.Conversations), func(c *result.Conversation) bool { return c.SimulatedUser })
	earlier := max(len(conversations)-conversationsShown, 0)
	if earlier > 0 {
		lines = append(lines, Line{{"(" + Plural(earlier, "earlier conversation") + " left out)", Muted}})
	}
	for _, conversation := range conversations[earlier:] {
		lines = append(lines, Line{{title + " with ", Muted}, plain(modelName(conversation.Model, conversation.Source))})
		lines = append(lines, messageLines(conversation.Messages)...)
	}
	for _, evaluation := range outcome.Evaluations {
		switch {
		case evaluation.Passed:
		case namesUnmet(outcome.Error, evaluation):
			unmet = append(unmet, evaluationLines(evaluation)[0]) // the failure above has given the criteria
		default:
			unmet = append(unmet, evaluationLines(evaluation)...)
		}
	}
	return append(lines, firstLines(unmet, evaluationLinesShown, "more line")...)
}

// namesUnmet reports whether a failure's message already gives each criterion that an evaluation did not find met.
func namesUnmet(failure *result.Failure, evaluation result.Evaluation) bool {
	return failure != nil && evaluation.Required && len(evaluation.Criteria) > 0 && !slices.ContainsFunc(evaluation.Criteria, func(criterion result.Criterion) bool {
		return CriterionMark(criterion).Tone != Good && !strings.Contains(failure.Message, strconv.Quote(criterion.Text))
	})
}

func labelled(label string, spans ...Span) Line {
	return append(Line{{fmt.Sprintf("%9s | ", label), Muted}}, spans...)
}

// messageLines keep the first prompt and the end.
func messageLines(messages []result.Message) []Line {
	const last = 10
	var lines []Line
	for _, message := range messages {
		if message.Text != "" {
			speaker := "model"
			if message.Role == result.RoleUser {
				speaker = "user"
			}
			lines = append(lines, labelled(speaker, plain(Brief(message.Text, 300))))
		}
		for _, call := range message.Calls {
			label := "call"
			if call.Stubbed {
				label = stubbedMark
			}
			lines = append(lines, labelled(label, Mark(StatusOf(call.OK)), plain(" "+Brief(call.Tool, 80)+" "+Brief(call.Arguments, 120)),
				Span{" → " + Brief(gist(call), 160), Muted}))
		}
	}
	if between := len(lines) - 1 - last; between > 1 {
		return slices.Replace(lines, 1, 1+between, labelled("", Span{"(" + Plural(between, "line") + " left out)", Muted}))
	}
	return lines
}

// gist is what a call told the model. A whole result would spend the line on its envelope.
func gist(call result.AgentCall) string {
	return cmp.Or(call.Error, gjson.Get(call.Result, `content.#(type=="text").text`).String(), call.Result)
}

func evaluationLines(evaluation result.Evaluation) []Line {
	title := Line{{"evaluation ", Muted}, plain(Brief(evaluation.Name, 100))}
	if evaluation.Kind == result.Judged {
		title = Line{{"judged by ", Muted}, plain(modelName(evaluation.Model, evaluation.Source))}
	}
	title = append(title, plain(": not passed, score "+Number(evaluation.Score)))
	if !evaluation.Required {
		title = append(title, Span{" (not required)", Muted})
	}
	lines := []Line{title}
	for _, criterion := range evaluation.Criteria {
		mark := CriterionMark(criterion)
		if mark.Tone == Good {
			continue
		}
		text := Brief(criterion.Text, 200)
		if criterion.Important {
			text += " (important)"
		}
		lines = append(lines, labelled(mark.Text, Span{text, mark.Tone}))
		if criterion.Reason != "" {
			lines = append(lines, labelled("", plain(Brief(criterion.Reason, 300))))
		}
	}
	if len(lines) == 1 && evaluation.Reason != "" {
		lines = append(lines, labelled("reason", plain(Brief(evaluation.Reason, 300))))
	}
	return lines
}
