package page

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"mcpe2e/engine/report/chart"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// timeline is a test's steps and exchanges, in the order that they began.
type timeline struct {
	Entries []timelineEntry
	// LeftOut counts what the run did not keep, or the page has no room for.
	LeftOut int
}

// timelineEntry is a step or, with Exchange, a message.
type timelineEntry struct {
	result.Step
	Exchange          *result.Exchange
	Request, Response string
	// Fallback marks the refusal by which a server shows that it speaks an earlier revision. It is no fault.
	Fallback bool
	// X and Width place its bar, in percent.
	X, Width float64
}

// newTimeline keeps the last entries, which lead up to a failure, and charges them to bytesLeft.
func newTimeline(outcome *result.Outcome, bytesLeft *int) timeline {
	const most, markupBytes, leastWidth = 100, 500, 0.6
	var entries []timelineEntry
	for _, step := range outcome.Steps {
		entries = append(entries, timelineEntry{Step: step})
	}
	for i := range outcome.Trace {
		exchange := &outcome.Trace[i]
		span := result.Step{Name: exchange.Name, StartMs: exchange.StartMs, DurationMs: exchange.DurationMs}
		fallback := exchange.Method == "server/discover" && slices.ContainsFunc(outcome.Trace[i+1:], func(later result.Exchange) bool {
			return later.Method == "initialize" && later.Server == exchange.Server && later.Error == ""
		})
		entries = append(entries, timelineEntry{Step: span, Exchange: exchange, Fallback: fallback})
	}
	slices.SortStableFunc(entries, func(a, b timelineEntry) int { return cmp.Compare(a.StartMs, b.StartMs) })
	end := max(outcome.DurationMs, 0.001)
	for _, entry := range entries {
		end = max(end, entry.StartMs+entry.DurationMs)
	}

	first := len(entries)
	for first > 0 && len(entries)-first < most && *bytesLeft > 0 {
		first--
		entry := &entries[first]
		entry.Width = max(chart.Percent(entry.DurationMs, end), leastWidth)
		entry.X = min(chart.Percent(max(entry.StartMs, 0), end), 100-entry.Width)
		if entry.Exchange != nil {
			entry.Request, entry.Response = indented(entry.Exchange.Request), indented(entry.Exchange.Response)
		}
		*bytesLeft -= markupBytes + len(entry.Request) + len(entry.Response)
	}
	return timeline{entries[first:], first + outcome.TraceDropped}
}

// indented leaves a message as it came where it is not JSON, or too long to show whole once indented.
func indented(message string) string {
	var out bytes.Buffer
	if len(message) <= view.FieldBytes && json.Indent(&out, []byte(message), "", "  ") == nil && out.Len() <= view.FieldBytes {
		message = out.String()
	}
	return view.Field(message)
}
