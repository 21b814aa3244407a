package page

import (
	"slices"
	"strconv"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// execution is the detail of one attempt or trial, or of a test that ran once.
type execution struct {
	*result.Outcome
	// Title tells it from the test's other executions.
	Title     string
	Printed   string
	Timeline  timeline
	LoadLinks []*loadCard
	Open      bool
	Talks     []conversation
	Evaluated []evaluation
	// AgentLeftOut counts the conversations and evaluations that are not shown.
	AgentLeftOut int
}

func (m *rowMaker) execution(title string, outcome *result.Outcome, bytesLeft *int) *execution {
	shown := &execution{Outcome: outcome, Title: title}
	*bytesLeft -= partBytes
	if outcome.Error != nil && title != "" {
		*bytesLeft -= len(view.Text(view.FailureLines(outcome.Error)))
	}
	for _, load := range outcome.Loads {
		if card := m.loads.cards[load]; card != nil {
			shown.LoadLinks = append(shown.LoadLinks, card)
		}
	}
	shown.Evaluated, shown.Talks = newEvaluations(outcome.Evaluations, bytesLeft), newConversations(outcome.Conversations, bytesLeft)
	shown.AgentLeftOut = len(outcome.Evaluations) + len(outcome.Conversations) - len(shown.Evaluated) - len(shown.Talks)
	shown.Printed = printed(outcome.Output, bytesLeft)
	shown.Timeline = newTimeline(outcome, bytesLeft)
	return shown
}

// attempts gives the first of a test's failed attempts that the page has room for.
func (m *rowMaker) attempts(test *result.Test, bytesLeft *int) (shown []*execution) {
	const most = 5
	for i := 0; i < min(len(test.Attempts), most) && *bytesLeft > 0; i++ {
		shown = append(shown, m.execution("Attempt "+strconv.Itoa(i+1), &test.Attempts[i], bytesLeft))
	}
	return shown
}

// trials gives those of a test's trials that the page has room for. The first of each status
// comes first and starts open, so that a pass stands beside a failure.
func (m *rowMaker) trials(trials *result.Trials, bytesLeft *int) (shown []*execution) {
	const most = 12
	var firsts, broken, passed []int
	seen := map[result.Status]bool{}
	for i, outcome := range trials.Outcomes {
		switch {
		case !seen[outcome.Status]:
			seen[outcome.Status], firsts = true, append(firsts, i)
		case outcome.Error != nil:
			broken = append(broken, i)
		default:
			passed = append(passed, i)
		}
	}
	for _, i := range slices.Concat(firsts, broken, passed) {
		if len(shown) == most || *bytesLeft <= 0 {
			break
		}
		trial := m.execution("Trial "+strconv.Itoa(i+1), &trials.Outcomes[i], bytesLeft)
		trial.Open = len(shown) < len(firsts)
		shown = append(shown, trial)
	}
	return shown
}

// printed keeps the last lines of a test's output that the page has bytes left for.
func printed(output []string, bytesLeft *int) string {
	const most = 200
	text, kept := "", 0
	for ; kept < min(len(output), most) && *bytesLeft > 0; kept++ {
		line := view.Field(output[len(output)-1-kept])
		*bytesLeft -= len(line)
		text = line + "\n" + text
	}
	if kept < len(output) {
		text = "(" + view.Plural(len(output)-kept, "earlier line") + " left out)\n" + text
	}
	return text
}
