package report

import "strings"

// MarkdownCell sets anyone's text in a cell of a Markdown table.
func MarkdownCell(text string) string { return code(strings.ReplaceAll(text, "|", "¦")) }

// CSVCell keeps a spreadsheet from taking text for a formula.
func CSVCell(text string) string { return textCell(text) }
