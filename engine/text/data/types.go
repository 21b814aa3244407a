package data

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// format is how one column's cells are read. Its methods give JSON, or a failure whose message
// is the end of a sentence about the cell: "is not a number".
type format struct {
	// kind is the column's type, or "" if Options.Types gives it none.
	kind   string
	orders orderSet
	// decimalMark looks through the column when first asked, as a tool may want any column as numbers.
	decimalMark func() byte
}

var converters = map[string]func(format, string) (string, *result.Failure){
	"int":      format.integer,
	"float":    format.float,
	"bool":     format.boolean,
	"date":     format.date,
	"datetime": format.date,
	"json":     format.json,
}

var typeNames = []string{
	"text", "int", "float", "bool", "json",
	"date", "date:dmy", "date:mdy", "date:ymd", "datetime", "datetime:dmy", "datetime:mdy", "datetime:ymd",
}

// Spreadsheets write TRUE and FALSE in their own language.
var (
	trueWords  = strings.Fields("true yes y t on 1 wahr vrai verdadero vero verdadeiro waar sant sand prawda tosi истина ja oui sí si sim")
	falseWords = strings.Fields("false no n f off 0 falsch faux falso onwaar falskt falsk fałsz epätosi ложь nein nee non não")
)

func (t *Table) applyTypes(o Options) *result.Failure {
	if o.Decimal != "" && o.Decimal != "." && o.Decimal != "," {
		return failAt(0, `decimal is %s, want "." or ","`, quote(o.Decimal))
	}
	t.formats = make([]format, len(t.Columns))
	for column := range t.formats {
		t.formats[column].decimalMark = sync.OnceValue(func() byte {
			if o.Decimal != "" {
				return o.Decimal[0]
			}
			return t.decimalMark(column)
		})
	}
	for _, name := range slices.Sorted(maps.Keys(o.Types)) {
		column, ok := t.Column(name)
		if !ok {
			return failAt(t.headerLine, "types names %s, but there is no such column", quote(name)).WithHint(suggest.Hint(name, t.Columns, "columns"))
		}
		if failure := t.setType(column, o.Types[name]); failure != nil {
			return failure
		}
		if failure := t.convertColumn(column); failure != nil {
			return failure
		}
	}
	return nil
}

func (t *Table) setType(column int, name string) *result.Failure {
	if name == "str" || name == "string" {
		name = "text"
	}
	f := &t.formats[column]
	if f.kind != "" {
		return failAt(0, "types names the column %s twice", quote(t.Columns[column]))
	}
	if !slices.Contains(typeNames, name) {
		return failAt(0, "unknown type %s for the column %s", quote(name), quote(t.Columns[column])).
			WithHint(`the types are text, int, float, bool, json, date and datetime; for a date you can add the order of day, month and year, as in "date:dmy"`)
	}
	kind, order, ordered := strings.Cut(name, ":")
	f.kind = kind
	if ordered {
		f.orders = 1 << slices.Index(orderNames, order)
	} else if strings.HasPrefix(kind, "date") {
		f.orders = t.dateOrders(column)
	}
	return nil
}

func (t *Table) convertColumn(column int) *result.Failure {
	f := t.formats[column]
	convert, typed := converters[f.kind]
	if !typed {
		return nil
	}
	for _, row := range t.Rows {
		cell := &row.Cells[column]
		var failure *result.Failure
		if isBlank(cell.Text) {
			cell.JSON = "null"
		} else if cell.JSON, failure = convert(f, strings.TrimSpace(cell.Text)); failure != nil {
			return t.aboutCell(row, column, failure)
		}
	}
	return nil
}

// aboutCell completes a failure from one of format's methods.
func (t *Table) aboutCell(row Row, column int, failure *result.Failure) *result.Failure {
	failure.Message = quote(row.Cells[column].Text) + " in the column " + quote(t.Columns[column]) + " " + failure.Message
	failure.File, failure.Line = t.Path, row.Line
	return failure
}

func (format) boolean(text string) (string, *result.Failure) {
	switch word := strings.ToLower(text); {
	case slices.Contains(trueWords, word):
		return "true", nil
	case slices.Contains(falseWords, word):
		return "false", nil
	default:
		return "", failAt(0, "is neither true nor false").WithHint("write true or false, yes or no, or 1 or 0")
	}
}

// json gives the value on one line, as a message over stdio must be.
func (format) json(text string) (string, *result.Failure) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return "", failAt(0, "is not JSON: %v", err).WithHint(`in a CSV file, ["a","b"] is written "[""a"",""b""]"`)
	}
	return compact.String(), nil
}
