package data

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// Arguments gives one of the table's rows as the JSON object for a call to a tool with these
// properties. It takes the columns that they name, and leaves out an optional one that is blank.
func (t *Table) Arguments(row Row, properties []schema.Property) ([]byte, error) {
	object := append(make([]byte, 0, 128), '{')
	matched := false
	for _, property := range properties {
		column, ok := t.columnFor(property.Name, properties)
		if !ok && property.Required {
			return nil, t.noColumn(property.Name, "the tool needs the argument %s, but there is no such column", quote(property.Name))
		}
		matched = matched || ok
		if !ok || !property.Required && omits(row.Cells[column], property.Types) {
			continue
		}
		value, failure := t.formats[column].argument(row.Cells[column], property.Types)
		if failure != nil {
			return nil, t.aboutCell(row, column, failure)
		}
		if len(object) > 1 {
			object = append(object, ',')
		}
		object = append(append(append(object, jsonString(property.Name)...), ':'), value...)
	}
	// Otherwise every row would make the same empty call, and could pass with nothing tested.
	if !matched && len(properties) > 0 {
		return nil, t.noColumn(properties[0].Name, "no column is named after an argument of the tool, such as %s", quote(properties[0].Name))
	}
	return append(object, '}'), nil
}

// MisspeltColumn describes a column that Arguments leaves out although it nearly matches a property
// that has no column, or returns "".
func (t *Table) MisspeltColumn(properties []schema.Property) string {
	var unfilled []string
	used := make([]bool, len(t.Columns))
	for _, property := range properties {
		if column, ok := t.columnFor(property.Name, properties); ok {
			used[column] = true
		} else {
			unfilled = append(unfilled, property.Name)
		}
	}
	for column, name := range t.Columns {
		if used[column] {
			continue
		}
		if meant := suggest.Misspelt(name, unfilled); meant != "" {
			return fmt.Sprintf("the column %q of %s is not sent; did you mean the argument %q?", name, t.Path, meant)
		}
	}
	return ""
}

// columnFor keeps a column from two properties that differ only in spelling: it goes to the exact match.
func (t *Table) columnFor(name string, properties []schema.Property) (int, bool) {
	column, ok := t.Column(name)
	if !ok || t.Columns[column] == name {
		return column, ok
	}
	return column, !slices.ContainsFunc(properties, func(p schema.Property) bool { return p.Name == t.Columns[column] })
}

func (t *Table) noColumn(name, format string, args ...any) *result.Failure {
	failure := failAt(t.headerLine, format, args...)
	failure.File, failure.Hint = t.Path, suggest.Hint(name, t.Columns, "columns")
	if nearest := suggest.Nearest(name, t.Columns); nearest != "" {
		failure.Hint = fmt.Sprintf("rename the column %q to %q", nearest, name)
	}
	return failure
}

// omits says whether a cell is blank. Spaces in quotes are a value only where text will do.
func omits(cell Cell, types []string) bool {
	return cell.Text == "" || isBlank(cell.Text) && (cell.JSON != "" || !takesText(types))
}

func takesText(types []string) bool { return len(types) == 0 || slices.Contains(types, "string") }

// schemaTypes gives, for each type of column, the types of property that can take its values.
var schemaTypes = map[string][]string{
	"text": {"string"}, "date": {"string"}, "datetime": {"string"},
	"int": {"integer", "number"}, "float": {"number"}, "bool": {"boolean"},
}

// argument converts a cell to one of a property's types. A column's own type chooses among them.
func (f format) argument(cell Cell, types []string) (string, *result.Failure) {
	text := strings.TrimSpace(cell.Text)
	ownTypeFits := len(types) == 0 || f.kind == "json" ||
		slices.ContainsFunc(schemaTypes[f.kind], func(name string) bool { return slices.Contains(types, name) })
	switch {
	case text == "" && takesText(types):
		return jsonString(cell.Text), nil
	case (text == "" || text == "null" && !takesText(types)) && slices.Contains(types, "null"):
		return "null", nil
	case text == "":
		return "", failAt(0, "is blank, but the tool needs this argument")
	case ownTypeFits && cell.JSON != "":
		return cell.JSON, nil
	case ownTypeFits:
		return jsonString(cell.Text), nil
	}
	var first *result.Failure
	for _, name := range types {
		value, failure := f.convert(text, name)
		// Where text will do too, only what is spelt exactly as JSON is more: 742, but not 00742.
		if value != "" && (!takesText(types) || json.Valid([]byte(text)) && (value == text || name != "boolean")) {
			return value, nil
		}
		first = cmp.Or(first, failure)
	}
	if takesText(types) {
		return jsonString(cell.Text), nil
	}
	return "", cmp.Or(first, failAt(0, "is not of the type %s", strings.Join(types, " or ")))
}

// convert gives neither a value nor a failure for a type that needs no conversion or has none.
func (f format) convert(text, schemaType string) (string, *result.Failure) {
	switch schemaType {
	case "integer":
		return f.integer(text)
	case "number":
		return f.number(text)
	case "boolean":
		return f.boolean(text)
	case "array":
		if text[0] != '[' {
			return "", failAt(0, "is not a JSON array").WithHint(`write it as [1] or, with commas or quotes, as "[""a"",""b""]"`)
		}
		return f.json(text)
	case "object":
		if text[0] != '{' {
			return "", failAt(0, "is not a JSON object").WithHint(`write it as "{""size"":1}"`)
		}
		return f.json(text)
	default:
		return "", nil
	}
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // A string always marshals.
	return string(quoted)
}
