package report

import (
	"fmt"
	"html"
	"io"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// ComparisonText shows how a run differs from an earlier one. It ends in a line break.
func ComparisonText(comparison *result.Comparison, color bool) string {
	return paintLines(comparisonLines(comparison, view.TableRows), color)
}

// ComparisonMarkdown writes a comparison that fits in a pull request comment.
func ComparisonMarkdown(w io.Writer, comparison *result.Comparison) error {
	_, err := io.WriteString(w, markdownComparison(comparison, markdownRoom).String())
	return err
}

func comparisonLines(comparison *result.Comparison, rows int) []view.Line {
	worded := view.Compare(comparison)
	lines := []view.Line{{{Text: "Comparison", Tone: view.Strong}, muted("  " + worded.Old + " → " + worded.New)}}
	for _, table := range worded.Tables {
		lines = append(append(lines, nil), table.First(rows).Lines(0)...)
	}
	lines = append(lines, nil)
	for _, finding := range worded.Findings {
		lines = append(lines, view.Line{finding})
	}
	return append(lines, view.Line{worded.Verdict, plain("  " + worded.Rates)})
}

func markdownComparison(comparison *result.Comparison, room int) *markdownPart {
	part := &markdownPart{noun: "block", room: room}
	if comparison == nil {
		return part
	}
	worded := view.Compare(comparison)
	part.title = markdownIcons[worded.Verdict.Tone] + " " + worded.Verdict.Text
	part.add(func() string {
		return fmt.Sprintf("From %s to %s: %s.\n\n", code(worded.Old), code(worded.New), html.EscapeString(worded.Rates))
	})
	return part.withNotes(worded.Findings).withTables(worded.Tables)
}
