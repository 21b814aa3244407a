package data

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// countTitles counts the rows above the header. A title is narrower than the table, and shows in
// some other way too that it is not a header with rows that are too long.
func countTitles(sample []record) int {
	widest := 0
	for _, row := range sample {
		widest = max(widest, row.filled())
	}
	for i, row := range sample[:len(sample)-1] {
		first := strings.TrimSpace(row.fields[0])
		isLabel := strings.HasSuffix(first, ":") || strings.HasPrefix(first, "# ")
		if row.filled() == widest || row.filled() > 1 && !isLabel && !sample[i+1].afterGap && !holdsValue(row) {
			return i
		}
	}
	return len(sample) - 1
}

// doubtHeader says why the row after the titles may not be the header.
func doubtHeader(sample []record, titles int) *result.Failure {
	header, below := sample[titles], sample[titles+1:]
	switch {
	case holdsValue(header) && titles == 0:
		return failAt(header.line, "this line holds a number or a date, so it looks like a row, not column names").
			WithHint(fmt.Sprintf("add a header above it, or name the header's line, as in header_row = %d", header.line))
	case titles > 0 && (holdsValue(header) || !slices.ContainsFunc(below, func(row record) bool { return row.filled() > 1 })):
		return failAt(header.line, "this line has more cells than line %d, so the header could be either", sample[0].line).
			WithHint(fmt.Sprintf(`choose one in csv.read: header_row = %d or header_row = %d. For a single column whose cells hold commas, pass delimiter = ";"`, sample[0].line, header.line))
	case couldBeTitle(header, below):
		return failAt(header.line, "this line could be the header, or a title above a header on line %d", below[0].line).
			WithHint(fmt.Sprintf("choose one in csv.read: header_row = %d or header_row = %d", header.line, below[0].line))
	}
	return nil
}

// couldBeTitle is true of a row that a gap parts from a block which seems to have its own header.
func couldBeTitle(header record, below []record) bool {
	if len(below) < 2 || !below[0].afterGap || below[1].afterGap || holdsValue(below[0]) {
		return false
	}
	return header.filled() == 1 || below[0].filled() >= header.filled() && holdsValue(below[1])
}

// holdsValue says whether a cell is a number or a date, as column names seldom are.
func holdsValue(row record) bool {
	return slices.ContainsFunc(row.fields, func(field string) bool {
		field = strings.TrimSpace(field)
		return readNumber(field, '.') != "" || readNumber(field, ',') != "" || splitDate(field).orders() != 0
	})
}
