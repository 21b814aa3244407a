package report

import (
	"html"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// backticks gives at least least of them, and more than text has in a row.
func backticks(text string, least int) string {
	inRow := 0
	for _, r := range text {
		if r != '`' {
			inRow = 0
			continue
		}
		inRow++
		least = max(least, inRow+1)
	}
	return strings.Repeat("`", least)
}

// code sets text in a code span.
func code(text string) string {
	if text == "" {
		return ""
	}
	// Renderers do not pair very long delimiters, so long runs are spaced out.
	text = strings.ReplaceAll(view.OneLine(text), "````", "``` ` ")
	ticks := backticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// fence sets lines in a code block.
func fence(lines []view.Line) string {
	text := result.Shorten(strings.TrimSuffix(view.Text(lines), "\n"), markdownBlockBytes)
	// Only backticks alone on a line close the block, and every line has a label or a gutter.
	return "```text\n" + text + "\n```\n"
}

// details folds lines under a summary. Markdown is not read there, so the subject is set as HTML code.
func details(lead, subject string, lines []view.Line) string {
	return "<details><summary>" + lead + " <code>" + html.EscapeString(view.Brief(subject, 400)) + "</code></summary>\n\n" +
		fence(lines) + "\n</details>\n\n"
}

// codeCell replaces bars: one ends a cell even in code, and renderers differ on a backslash before an escaped one.
func codeCell(text string) string { return code(strings.ReplaceAll(text, "|", "¦")) }

func markdownTable(table view.Table) string {
	table = table.First(summaryRows)
	var head, rule, body strings.Builder
	for _, column := range table.Columns {
		if column.ForeignTitle {
			column.Title = codeCell(column.Title)
		}
		head.WriteString("| " + column.Title + " ")
		if column.Numeric {
			rule.WriteString("| --: ")
		} else {
			rule.WriteString("| :-- ")
		}
	}
	for _, row := range table.Rows {
		for i, cell := range row {
			text := html.EscapeString(cell.Text)
			if !table.Columns[i].Numeric {
				text = codeCell(cell.Text)
			}
			body.WriteString("| " + text + " ")
		}
		body.WriteString("|\n")
	}
	if table.More > 0 {
		body.WriteString("\n_and " + view.Plural(table.More, "more row") + "_\n")
	}
	return head.String() + "|\n" + rule.String() + "|\n" + body.String() + "\n"
}
