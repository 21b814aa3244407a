// Package emit writes Starlark source. All text from a server, a model or a user enters a generated script through it.
package emit

import (
	"math"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"go.starlark.net/syntax"
)

// Tab is one level of indentation.
const Tab = "    "

// String returns a string literal on one line. Invalid UTF-8, which no literal can hold, becomes U+FFFD.
func String(text string) string { return syntax.Quote(strings.ToValidUTF8(text, "\uFFFD"), false) }

// Comment returns a comment of one line, whatever the text holds.
func Comment(text string) string {
	return "# " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

// Indent indents each line by one level.
func Indent(lines string) string { return Tab + strings.ReplaceAll(lines, "\n", "\n"+Tab) }

// Scalar returns a JSON string, number, boolean or null as Starlark.
func Scalar(value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return String(value.Str)
	case gjson.Number:
		return value.Raw
	case gjson.True:
		return "True"
	case gjson.False:
		return "False"
	default:
		return "None"
	}
}

// Width is the length past which the items of a list, dict or call get a line each.
type Width int

// Wrapped is for scripts that people read, and OneLine for those whose line numbers matter.
const (
	Wrapped Width = 90
	OneLine Width = math.MaxInt
)

// Bracket puts items, which are source already, between brackets.
func (w Width) Bracket(open string, items []string, shut string) string {
	line := strings.Join(items, ", ")
	if len(line) <= int(w) && !strings.Contains(line, "\n") {
		return open + line + shut
	}
	return open + "\n" + Indent(strings.Join(items, ",\n")+",") + "\n" + shut
}

// Strings returns a list of string literals.
func (w Width) Strings(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = String(text)
	}
	return w.Bracket("[", quoted, "]")
}

// JSON returns a value as Starlark. It calls key to write each member's name, and leaf to write each scalar.
// leaf gets the name of the nearest enclosing member, or name where there is none.
func (w Width) JSON(name string, value gjson.Result, key func(string) string, leaf func(name string, value gjson.Result) string) string {
	var items []string
	switch {
	case value.IsObject():
		for name, member := range value.ForEach {
			items = append(items, key(name.Str)+": "+w.JSON(name.Str, member, key, leaf))
		}
		return w.Bracket("{", items, "}")
	case value.IsArray():
		for _, item := range value.Array() {
			items = append(items, w.JSON(name, item, key, leaf))
		}
		return w.Bracket("[", items, "]")
	default:
		return leaf(name, value)
	}
}
