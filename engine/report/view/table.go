package view

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
)

// Table is a grid whose first column names its rows.
type Table struct {
	Columns []Column
	Rows    [][]Span
	// More counts the rows that were left out.
	More int
}

// Column heads a column. Only one that is not Numeric may hold text from a script or a server.
type Column struct {
	Title   string
	Numeric bool
	// ForeignTitle is set where the title is itself such text.
	ForeignTitle bool
}

// TableRows is the most rows that a table keeps.
const TableRows = 100

func (t *Table) add(cells ...Span) {
	if len(t.Rows) == TableRows {
		t.More++
		return
	}
	t.Rows = append(t.Rows, cells)
}

// First keeps at most this many rows, and counts the others.
func (t Table) First(rows int) Table {
	if more := len(t.Rows) - rows; more > 0 {
		t.Rows, t.More = t.Rows[:rows], t.More+more
	}
	return t
}

// withoutEmptyColumns drops the columns that have no figure in any row.
func (t Table) withoutEmptyColumns() Table {
	for column := len(t.Columns) - 1; column > 0; column-- {
		if slices.ContainsFunc(t.Rows, func(row []Span) bool { return row[column].Text != "" }) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, column, column+1)
		for i, row := range t.Rows {
			t.Rows[i] = slices.Delete(row, column, column+1)
		}
	}
	return t
}

// Lines lays the table out for a fixed-width font. The columns that do not fit in width
// continue in a table below, which names the rows again. A width of 0 or less is no limit.
func (t Table) Lines(width int) []Line {
	const gap = 2
	head := make([]Span, len(t.Columns))
	for i, column := range t.Columns {
		head[i] = Span{column.Title, Muted}
	}
	rows := append([][]Span{head}, t.Rows...)
	widths := make([]int, len(t.Columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(cell.Text))
		}
	}
	var lines []Line
	for next := 1; next < len(widths); {
		part, used := []int{0}, widths[0]
		for ; next < len(widths) && (len(part) == 1 || width <= 0 || used+gap+widths[next] <= width); next++ {
			part, used = append(part, next), used+gap+widths[next]
		}
		for _, row := range rows {
			var line Line
			owed := 0 // Spaces are written only before text, so that no line ends in them.
			for _, i := range part {
				spare := widths[i] - lipgloss.Width(row[i].Text)
				if t.Columns[i].Numeric {
					owed, spare = owed+spare, 0
				}
				if row[i].Text != "" {
					line, owed = append(line, Span{strings.Repeat(" ", owed), Plain}, row[i]), 0
				}
				owed += spare + gap
			}
			lines = append(lines, line)
		}
	}
	if t.More > 0 {
		lines = append(lines, Line{{"and " + Plural(t.More, "more row"), Muted}})
	}
	return lines
}

func numeric(titles ...string) []Column {
	columns := make([]Column, len(titles))
	for i, title := range titles {
		columns[i] = Column{Title: title, Numeric: true}
	}
	return columns
}

func plain(text string) Span { return Span{text, Plain} }

func name(text string) Span { return plain(Brief(text, 120)) }
