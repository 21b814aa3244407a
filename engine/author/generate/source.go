package generate

import (
	"fmt"
	"strings"
	"unicode"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
)

// define gives a function of a client.
func define(name string, body []string) string {
	return fmt.Sprintf("def %s(client):\n%s\n", name, emit.Indent(strings.Join(body, "\n")))
}

var unfitForName = lazy.Regexp(`[^A-Za-z0-9]+`)

// namer makes identifiers, each of them once.
type namer map[string]int

// name takes a format with a fixed part, which keeps the name from being a keyword or a builtin's.
func (n namer) name(format, text string) string {
	const longest = 60
	text = strings.ToLower(strings.Trim(unfitForName().ReplaceAllString(text, "_"), "_"))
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
