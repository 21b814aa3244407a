package report

import (
	"strings"

	"charm.land/lipgloss/v2"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// FailureText shows a failure with its source line, a caret and its details. It ends in a line break.
func FailureText(f *result.Failure, color bool) string {
	return paintLines(view.FailureLines(f), color)
}

func paintLines(lines []view.Line, color bool) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(paint(line, color) + "\n")
	}
	return text.String()
}

// styles use the terminal's own palette, which suits its background without our asking what that is.
var styles = map[view.Tone]lipgloss.Style{
	view.Good:   lipgloss.NewStyle().Foreground(lipgloss.Green),
	view.Bad:    lipgloss.NewStyle().Foreground(lipgloss.Red),
	view.Warn:   lipgloss.NewStyle().Foreground(lipgloss.Yellow),
	view.Muted:  lipgloss.NewStyle().Faint(true),
	view.Strong: lipgloss.NewStyle().Bold(true),
}

// noRunnerCommands breaks the markers that GitHub's and Azure's runners obey anywhere in a line of a log.
var noRunnerCommands = strings.NewReplacer("##[", "## [", "##vso[", "## vso[")

func paint(line view.Line, color bool) string {
	var text strings.Builder
	for _, span := range line {
		if color && span.Tone != view.Plain && span.Text != "" {
			span.Text = styles[span.Tone].Render(span.Text)
		}
		text.WriteString(span.Text)
	}
	painted := noRunnerCommands.Replace(text.String())
	if strings.HasPrefix(strings.TrimSpace(painted), "::") { // GitHub's runner obeys a line that starts so.
		return strings.Replace(painted, "::", ": :", 1)
	}
	return painted
}

func plain(text string) view.Span { return view.Span{Text: text} }

func muted(text string) view.Span { return view.Span{Text: text, Tone: view.Muted} }
