package generate

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"go.starlark.net/syntax"
)

// All that comes from a server, a model or a recording enters a script through this file.

const indent = "    "

// widestLine is where a list or dict is spread over several lines.
const widestLine = 90

// Quote gives a Starlark string.
func Quote(text string) string { return syntax.Quote(strings.ToValidUTF8(text, "\uFFFD"), false) }

// QuoteAll gives a Starlark list of strings.
func QuoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return bracket("[", quoted, "]")
}

// Comment gives a comment of one line, whatever the text holds.
func Comment(text string) string {
	return "# " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

func bracket(open string, items []string, shut string) string {
	line := strings.Join(items, ", ")
	if len(line) <= widestLine && !strings.Contains(line, "\n") {
		return open + line + shut
	}
	return open + "\n" + indented(strings.Join(items, ",\n")+",") + "\n" + shut
}

func indented(lines string) string { return indent + strings.ReplaceAll(lines, "\n", "\n"+indent) }

// define gives a function of a client.
func define(name string, body []string) string {
	return fmt.Sprintf("def %s(client):\n%s\n", name, indented(strings.Join(body, "\n")))
}

// scalar gives a JSON string, number, boolean or null as Starlark.
func scalar(value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return Quote(value.Str)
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

// literal gives JSON as Starlark. leaf spells each scalar, and is told the name of the nearest member.
func literal(key string, value gjson.Result, leaf func(key string, value gjson.Result) string) string {
	var items []string
	switch {
	case value.IsObject():
		for name, member := range value.ForEach {
			items = append(items, Quote(name.Str)+": "+literal(name.Str, member, leaf))
		}
		return bracket("{", items, "}")
	case value.IsArray():
		for _, item := range value.Array() {
			items = append(items, literal(key, item, leaf))
		}
		return bracket("[", items, "]")
	default:
		return leaf(key, value)
	}
}

var unfitForName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// namer makes identifiers, each of them once.
type namer map[string]int

// name takes a format with a fixed part, which keeps the name from being a keyword or a builtin's.
func (n namer) name(format, text string) string {
	const longest = 60
	text = strings.ToLower(strings.Trim(unfitForName.ReplaceAllString(text, "_"), "_"))
	if text == "" || unicode.IsDigit(rune(text[0])) {
		text = "tool" + text
	}
	first := fmt.Sprintf(format, text[:min(len(text), longest)])
	name := first
	for n[name] > 0 {
		n[first]++
		name = fmt.Sprintf("%s_%d", first, n[first])
	}
	n[name]++
	return name
}
