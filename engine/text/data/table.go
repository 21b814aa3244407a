// Package data reads CSV files as people save them, and turns their rows into tool arguments.
package data

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// longestQuoted is how much of a cell an error shows.
const longestQuoted = 60

// Options settle what a file leaves open. The zero value finds everything out.
type Options struct {
	// Types maps a column to "text", "int", "float", "bool", "json", "date" or "datetime".
	// The last two may add the order of their fields: "date:dmy", "date:mdy" or "date:ymd".
	Types     map[string]string
	Delimiter string
	Encoding  string
	// Decimal is the decimal mark, "." or ",".
	Decimal string
	// HeaderRow is the line, from 1, that names the columns.
	HeaderRow int
	// Totals says what to do with a closing row of totals: "skip" or "keep".
	Totals string
}

// Table is a file that has been read. It does not change, so it is safe for concurrent use.
type Table struct {
	Path    string
	Columns []string
	Rows    []Row

	headerLine int
	// indexes holds each column under its own name and its folded one.
	indexes map[string]int
	// byWords holds the columns under their names less what parts the words.
	byWords map[string][]int
	formats []format
}

// Row has a cell for each of its table's columns.
type Row struct {
	// Line is where the row starts in the file, from 1.
	Line  int
	Cells []Cell
}

// Cell is one value.
type Cell struct {
	Text string
	// JSON is the typed value where Options.Types gives the column a type other than "text":
	// "null" for a blank, and a date as an ISO 8601 string. Otherwise it is empty.
	JSON string
}

// Read reads the bytes of a CSV file. Its errors are failures of kind data that name path.
func Read(path string, raw []byte, o Options) (*Table, error) {
	table := &Table{Path: path}
	if failure := table.read(raw, o); failure != nil {
		failure.File = path
		return nil, failure
	}
	return table, nil
}

// Column finds a column by name, whatever its case and outer spaces. Failing that, "Max price"
// stands for max_price and maxPrice, unless another column could too.
func (t *Table) Column(name string) (index int, ok bool) {
	if index, ok = t.indexes[name]; ok {
		return index, true
	}
	if index, ok = t.indexes[fold(name)]; ok {
		return index, true
	}
	if alike := t.byWords[suggest.Fold(name)]; len(alike) == 1 {
		return alike[0], true
	}
	return 0, false
}

func fold(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

func (t *Table) read(raw []byte, o Options) *result.Failure {
	text, failure := decode(raw, o.Encoding)
	if failure != nil {
		return failure
	}
	found, failure := findLayout(text, o)
	if failure != nil {
		return failure
	}
	fields, failure := t.nameColumns(found.header)
	if failure != nil {
		return failure
	}
	for row, failure := range found.rows() {
		if failure == nil {
			failure = t.addRow(row, fields, found)
		}
		if failure != nil {
			return failure
		}
	}
	if failure := t.settleTotals(o.Totals); failure != nil {
		return failure
	}
	return t.applyTypes(o)
}

// nameColumns gives the place in a record of each column. A field with no name is no column.
func (t *Table) nameColumns(header record) ([]int, *result.Failure) {
	t.headerLine, t.indexes, t.byWords = header.line, map[string]int{}, map[string][]int{}
	var fields []int
	for field, name := range header.fields {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		if _, taken := t.indexes[fold(name)]; taken {
			return nil, failAt(header.line, "two columns are named %s", quote(name)).
				WithHint("rename one of them; column names are not case-sensitive. If this line is not the header, name that with header_row =")
		}
		t.indexes[name], t.indexes[fold(name)] = len(fields), len(fields)
		words := suggest.Fold(fold(name))
		t.byWords[words] = append(t.byWords[words], len(fields))
		t.Columns = append(t.Columns, name)
		fields = append(fields, field)
	}
	return fields, nil
}

func (t *Table) addRow(row record, fields []int, found layout) *result.Failure {
	names := found.header.fields
	// A blank cell too many is harmless on every row. On one row, a stray separator may have shifted it there.
	shifted := len(row.fields) > len(names) && len(row.fields) != found.usualFields
	if len(row.fields) <= fields[len(fields)-1] || row.width() > len(names) || shifted {
		return failAt(row.line, "this row has %s, but the header on line %d has %s", cells(len(row.fields)), t.headerLine, cells(len(names))).
			WithHint(found.raggedHint())
	}
	for field, text := range row.fields {
		if !isBlank(text) && isBlank(names[field]) {
			return failAt(row.line, "%s is in column %d, which has no name on line %d", quote(text), field+1, t.headerLine).
				WithHint("name the column or remove it. If the header is on another line, name that with header_row =")
		}
	}
	if len(fields) > 1 && slices.Equal(row.fields, names) {
		return failAt(row.line, "this row repeats the header").WithHint("remove the row: a file can contain only one table")
	}
	added := Row{Line: row.line, Cells: make([]Cell, len(fields))}
	for column, field := range fields {
		added.Cells[column].Text = row.fields[field]
	}
	t.Rows = append(t.Rows, added)
	return nil
}

func cells(count int) string {
	if count == 1 {
		return "1 cell"
	}
	return fmt.Sprintf("%d cells", count)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// quote leaves the text unescaped, so that a secret in it can still be masked.
func quote(text string) string { return `"` + result.Shorten(text, longestQuoted) + `"` }

func failAt(line int, format string, args ...any) *result.Failure {
	failure := result.Failf(result.KindData, format, args...)
	failure.Line = line
	return failure
}
