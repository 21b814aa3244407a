package page

import (
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// The most that one execution shows, and about what the markup of each part costs.
const (
	conversationsShown = 10
	messagesShown      = 60
	// itemsShown bounds the evaluations, the calls of a message and the criteria of a judge.
	itemsShown = 30
	partBytes  = 300
)

// conversation is the part of one that the page has room for.
type conversation struct {
	*result.Conversation
	Shown   []message
	LeftOut int
}

type message struct {
	result.Message
	CallsLeftOut int
	// Live is set while its test runs, and Calling while its calls have no outcome.
	Live, Calling bool
}

// evaluation is the part of one that the page has room for.
type evaluation struct {
	result.Evaluation
	Status  result.Status
	LeftOut int
}

// charge takes the room of a part with these texts, and says whether there was any left.
func charge(bytesLeft *int, texts ...string) bool {
	if *bytesLeft <= 0 {
		return false
	}
	*bytesLeft -= partBytes
	for _, text := range texts {
		*bytesLeft -= min(len(text), view.FieldBytes)
	}
	return true
}

// fitting gives the first items, at most limit, for whose texts there is room.
func fitting[T any](items []T, limit int, bytesLeft *int, texts func(T) []string) []T {
	kept := 0
	for kept < min(len(items), limit) && charge(bytesLeft, texts(items[kept])...) {
		kept++
	}
	return items[:kept]
}

func newConversations(all []*result.Conversation, bytesLeft *int) (shown []conversation) {
	last := all[max(len(all)-conversationsShown, 0):]
	for _, each := range fitting(last, conversationsShown, bytesLeft, func(c *result.Conversation) []string { return append([]string{c.System}, c.Tools...) }) {
		messages := each.Messages
		if len(messages) > messagesShown { // The prompt and the end say most.
			messages = append(messages[:1:1], messages[len(messages)-messagesShown+1:]...)
		}
		kept := conversation{Conversation: each}
		for _, said := range fitting(messages, messagesShown, bytesLeft, func(m result.Message) []string { return []string{m.Text, m.Thinking} }) {
			calls := len(said.Calls)
			said.Calls = fitting(said.Calls, itemsShown, bytesLeft, func(c result.AgentCall) []string {
				return []string{indented(c.Arguments), indented(c.Result), c.Error}
			})
			kept.Shown = append(kept.Shown, message{Message: said, CallsLeftOut: calls - len(said.Calls)})
		}
		kept.LeftOut = len(each.Messages) - len(kept.Shown)
		shown = append(shown, kept)
	}
	return shown
}

func newEvaluations(all []result.Evaluation, bytesLeft *int) (shown []evaluation) {
	var ordered []result.Evaluation
	for _, passed := range []bool{false, true} {
		for _, each := range all {
			if each.Passed == passed {
				ordered = append(ordered, each)
			}
		}
	}
	for _, each := range fitting(ordered, itemsShown, bytesLeft, func(e result.Evaluation) []string { return []string{e.Name, e.Reason} }) {
		criteria := len(each.Criteria)
		each.Criteria = fitting(each.Criteria, itemsShown, bytesLeft, func(c result.Criterion) []string { return append([]string{c.Text, c.Reason}, c.Evidence...) })
		shown = append(shown, evaluation{each, view.StatusOf(each.Passed), criteria - len(each.Criteria)})
	}
	return shown
}
