package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// Source is a line of a script, cut around the part that a failure points at.
type Source struct{ Before, Marked, After string }

// SourceOf cuts the line at a position. Tabs become spaces, and a long line loses its far ends.
func SourceOf(position result.Position) Source {
	const context = 100
	runes := []rune(strings.TrimRight(position.Source, "\r\n"))
	start := min(max(position.Column-1, 0), len(runes))
	end := start
	if position.Column > 0 {
		end = min(start+max(position.Width, 1), len(runes))
	}
	before := string(runes[:start])
	if start > context {
		before = "…" + string(runes[start-context:start])
	}
	show := func(text string) string { return Brief(strings.ReplaceAll(text, "\t", "    "), 4*context+len("…")) }
	return Source{show(before), show(string(runes[start:end])), show(string(runes[end:]))}
}

// Detail is one labelled part of a failure.
type Detail struct {
	Label string
	Lines []Span
}

// Details gives what a failure holds beside its message and position, in reading order.
func Details(failure *result.Failure) []Detail {
	var details []Detail
	add := func(label, text string, tone func(line string) Tone) {
		if text == "" {
			return
		}
		detail := Detail{Label: label}
		for _, line := range splitLines(text) {
			detail.Lines = append(detail.Lines, Span{line, tone(line)})
		}
		details = append(details, detail)
	}
	all := func(tone Tone) func(string) Tone { return func(string) Tone { return tone } }

	var callers []string
	for _, frame := range failure.Stack {
		callers = append(callers, fmt.Sprintf("%s (%s:%d)", frame.Function, frame.File, frame.Line))
	}
	add("called by", strings.Join(callers, "\n"), all(Plain))
	add("step", failure.Step, all(Plain))
	add("got", failure.Got, all(Bad))
	add("want", failure.Want, all(Good))
	if failure.Diff != "" {
		add("diff", "(- want, + got)\n"+failure.Diff, diffTone)
	}
	add("hint", failure.Hint, all(Warn))
	if failure.Code != 0 {
		add("code", strconv.Itoa(failure.Code), all(Plain))
	}
	if call := failure.Call; call != nil {
		name := strings.TrimSpace(call.Method + " " + call.Name)
		if call.Server != "" {
			name += " on " + call.Server
		}
		label, reply := "call", call.Reply
		if failure.Kind == result.KindAssertion || failure.Kind == result.KindScript {
			label, reply = "last call", metaLast(reply) // The check may have been about an earlier one.
		}
		add(label, name, all(Plain))
		add("arguments", call.Arguments, all(Plain))
		add("reply", reply, all(Plain))
		add("trace id", call.TraceID, all(Plain))
	}
	add("stderr", lastLines(failure.Stderr), all(Plain))
	return details
}

// metaLast moves a reply's _meta to its end, so that a line which is cut still shows the answer.
func metaLast(reply string) string {
	meta := gjson.Get(reply, "_meta").Raw
	if rest, found := strings.CutPrefix(reply, `{"_meta":`+meta+","); found && gjson.Valid(reply) {
		return "{" + strings.TrimSuffix(rest, "}") + `,"_meta":` + meta + "}"
	}
	return reply
}

// lastLines joins as many of the last lines as a field holds, since a crash's cause comes last.
func lastLines(lines []string) string {
	text := ""
	for i := len(lines) - 1; i >= 0; i-- {
		longer := result.Shorten(lines[i], FieldBytes/4) + "\n" + text
		if len(longer) > FieldBytes {
			break
		}
		text = longer
	}
	return text
}

func diffTone(line string) Tone {
	switch {
	case strings.HasPrefix(line, "-"):
		return Good
	case strings.HasPrefix(line, "+"):
		return Bad
	case strings.HasPrefix(line, " "):
		return Plain
	}
	return Muted
}

// FailureLines lays a failure out for a fixed-width font.
func FailureLines(failure *result.Failure) []Line {
	number := strconv.Itoa(failure.Line)
	margin := strings.Repeat(" ", len(number)+1)
	bar := Span{margin + " | ", Muted}

	message := splitLines(failure.Message)
	lines := []Line{{{OneLine(string(failure.Kind)) + ": ", Mark(failure.Kind.Status()).Tone}, {message[0], Strong}}}
	for _, text := range message[1:] {
		lines = append(lines, Line{bar, {text, Plain}})
	}
	// A line of a built-in script, with no source to show, is nothing that a user can open.
	if failure.File != "" && (failure.Source != "" || !strings.HasPrefix(failure.File, "@std/")) {
		lines = append(lines, Line{{margin + "--> ", Muted}, {OneLine(failure.String()), Plain}})
	}
	if failure.Source != "" {
		source := SourceOf(failure.Position)
		lines = append(lines, Line{{" " + number + " | ", Muted}, {source.Before + source.Marked + source.After, Plain}})
		if failure.Column > 0 {
			caret := strings.Repeat("^", max(lipgloss.Width(source.Marked), 1))
			lines = append(lines, Line{bar, {strings.Repeat(" ", lipgloss.Width(source.Before)), Plain}, {caret, Bad}})
		}
	}
	details := Details(failure)
	width := 0
	for _, detail := range details {
		width = max(width, len(detail.Label))
	}
	for _, detail := range details {
		label := detail.Label
		for _, text := range detail.Lines {
			lines = append(lines, Line{bar, {fmt.Sprintf("%-*s  ", width, label), Muted}, text})
			label = ""
		}
	}
	return lines
}

// Headline gives a failure in one line of about limit bytes.
func Headline(failure *result.Failure, limit int) string {
	return OneLine(string(failure.Kind)) + ": " + Brief(failure.Message, limit)
}

// Row says where a case came from and what it holds.
func Row(row *result.Case) string {
	place := result.Position{File: row.File, Line: row.Line}.String()
	return strings.TrimSpace(OneLine(place) + " " + Brief(row.Row, 500))
}

// TestLines explains a test's outcome: its row, its quarantine, its trials or earlier attempts,
// then its failure and what a model did on the way to it.
func TestLines(test *result.Test) []Line {
	var lines []Line
	if test.Case != nil {
		lines = append(lines, Line{{"row: ", Muted}, {Row(test.Case), Plain}})
	}
	if test.Quarantine != "" {
		lines = append(lines, Line{{"quarantine: ", Muted}, plain(Brief(test.Quarantine, 300))})
	}
	lines = slices.Concat(lines, TrialLines(test), attemptLines(test))
	if test.Error != nil {
		lines = append(lines, FailureLines(test.Error)...)
		for i, failure := range test.MoreErrors {
			lines = append(append(lines, Line{{fmt.Sprintf("failure %d of %d:", i+2, len(test.MoreErrors)+1), Muted}}), FailureLines(failure)...)
		}
		if test.TraceID != "" {
			lines = append(lines, Line{{"trace id: ", Muted}, plain(OneLine(test.TraceID))})
		}
		lines = append(lines, agentLines(test)...)
	}
	return lines
}
