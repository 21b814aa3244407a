package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
)

var (
	savedName = lazy.Regexp(`^\w+$`)
	// reference matches {{NAME}}, the text of a set-up result, and {{NAME.member.0}}, a part of its data.
	reference = lazy.Regexp(`\{\{\s*(\w+)((?:\.[^.{}\s]+)*)\s*\}\}`)
)

// text returns a string as Starlark, with its references filled in. In a case with no set-up, braces are plain text.
func (w *caseWriter) text(o object, at gjson.Result, text string) string {
	if !w.hasSetup {
		return emit.String(text)
	}
	var parts []string
	between := reference().Split(text, -1)
	for i, match := range reference().FindAllStringSubmatch(text, -1) {
		parts = append(parts, emit.String(between[i]), "str("+w.referent(o, at, match)+")")
	}
	return strings.Join(append(parts, emit.String(between[len(between)-1])), " + ")
}

func (w *caseWriter) referent(o object, at gjson.Result, match []string) string {
	index := slices.Index(w.saved, match[1])
	if index < 0 {
		o.fail(at, suggest.Hint(match[1], w.saved, "names"), "no earlier set-up call is saved as %q", match[1])
	}
	if match[2] == "" {
		return fmt.Sprintf("saved_%d.text", index)
	}
	expression := fmt.Sprintf("saved_%d.data", index)
	for member := range strings.SplitSeq(match[2][1:], ".") {
		if position, err := strconv.Atoi(member); err == nil {
			expression += fmt.Sprintf("[%d]", position)
		} else {
			expression += "[" + emit.String(member) + "]"
		}
	}
	return expression
}

// value returns JSON as Starlark. A string that is only a reference keeps the type of what it refers to.
func (w *caseWriter) value(o object, value gjson.Result) string {
	key := func(name string) string {
		if name == "{" { // YAML reads an unquoted {{name}} as a mapping within a mapping
			o.fail(value, "", "put a reference in quotes, as in \"{{cart.id}}\"")
		}
		return emit.String(name)
	}
	return emit.OneLine.JSON("", value, key, func(_ string, leaf gjson.Result) string {
		if match := reference().FindStringSubmatch(leaf.Str); match != nil && match[0] == leaf.Str && w.hasSetup {
			return w.referent(o, value, match)
		}
		if leaf.Str != "" {
			return w.text(o, value, leaf.Str)
		}
		return emit.Scalar(leaf)
	})
}
