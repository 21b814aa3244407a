package report

// TextCell gives text as a CSV cell that no spreadsheet takes for a formula.
func TextCell(text string) string { return textCell(text) }
