package data

import (
	"math"
	"strconv"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// totalLabel matches what people and spreadsheets write before a row of sums.
var totalLabel = lazy.Regexp(`(?i)^(grand |sub-?)?(total(s|e|t| général| general)?|totaal|sum(me|a|ma)?|gesamt(summe|ergebnis)?|ergebnis|razem|итого?|合計|合计|总计)\s*:?$`)

// settleTotals deals with a closing row of totals. It is never left out unasked, as it may be a case.
func (t *Table) settleTotals(choice string) *result.Failure {
	switch {
	case choice != "" && choice != "skip" && choice != "keep":
		return failAt(0, `totals is %s, want "skip" or "keep"`, quote(choice))
	case choice == "keep" || !endsInTotals(t.Rows):
		return nil
	case choice == "skip":
		t.Rows = t.Rows[:len(t.Rows)-1]
		return nil
	}
	return failAt(t.Rows[len(t.Rows)-1].Line, "the last row looks like the totals of the rows above it").
		WithHint(`in csv.read, totals = "skip" leaves it out, and totals = "keep" reads it as data`)
}

// endsInTotals is true of a last row of numbers, with at most a label, that shows two of three signs:
// the label says so, the numbers are sums, and cells that the row above fills are blank.
func endsInTotals(rows []Row) bool {
	if len(rows) < 2 {
		return false
	}
	above, last := rows[:len(rows)-1], rows[len(rows)-1]
	var labels []string
	numbers, sums, leavesBlank := 0, 0, false
	for column, cell := range last.Cells {
		switch text := strings.TrimSpace(cell.Text); {
		case text == "":
			leavesBlank = leavesBlank || !isBlank(above[len(above)-1].Cells[column].Text)
		case readNumber(text, '.') == "" && readNumber(text, ',') == "":
			labels = append(labels, text)
		default:
			if numbers++; addsUp(above, column, text, '.') || addsUp(above, column, text, ',') {
				sums++
			}
		}
	}
	switch {
	case numbers == 0 || len(labels) > 1:
		return false
	case len(labels) == 1 && totalLabel().MatchString(labels[0]):
		return sums > 0 || leavesBlank
	default:
		return sums == numbers && leavesBlank && len(above) > 1
	}
}

// addsUp allows for the rounding of cells that are shown to two places.
func addsUp(rows []Row, column int, total string, mark byte) bool {
	rest, err := strconv.ParseFloat(readNumber(total, mark), 64)
	if err != nil || rest == 0 {
		return false
	}
	for _, row := range rows {
		number, _ := strconv.ParseFloat(readNumber(strings.TrimSpace(row.Cells[column].Text), mark), 64) // what is no number adds 0
		rest -= number
	}
	return math.Abs(rest) < 0.015
}
