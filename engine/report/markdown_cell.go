package report

import "strings"

// MarkdownCell sets anyone's text in a cell of a Markdown table.
func MarkdownCell(text string) string { return code(strings.ReplaceAll(text, "|", "¦")) }
