package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

const (
	longestDescription = 300
	longestType        = 300
	// deepestShown is how many lists and objects deep a type is spelt out.
	deepestShown = 3
)

// Text shows an offer on a terminal. A parameter that may be left out ends in "?".
func (o Offer) Text() string {
	var text strings.Builder
	line := func(indent int, content string) {
		if content = view.OneLine(content); content != "" {
			text.WriteString(strings.Repeat("  ", indent) + content + "\n")
		}
	}
	line(0, fmt.Sprintf("%s %s, over %s, revision %s", o.Name, o.Version, o.Transport, o.Protocol))
	line(1, summary(o.Instructions))
	for _, section := range []struct {
		title   string
		items   []json.RawMessage
		heading func(gjson.Result) string
	}{
		{"Tools", o.Tools, toolHeading},
		{"Resources", o.Resources, func(item gjson.Result) string { return item.Get("uri").String() }},
		{"Resource templates", o.ResourceTemplates, func(item gjson.Result) string { return item.Get("uriTemplate").String() }},
		{"Prompts", o.Prompts, promptHeading},
	} {
		if len(section.items) > 0 {
			fmt.Fprintf(&text, "\n%s (%d)\n", section.title, len(section.items))
		}
		for _, raw := range section.items {
			item := gjson.ParseBytes(raw)
			line(1, section.heading(item))
			line(3, summary(item.Get("description").String()))
		}
	}
	for _, warning := range o.Warnings {
		text.WriteString("\n")
		line(0, "warning: "+warning.Message)
	}
	return text.String()
}

func summary(description string) string {
	return result.Shorten(strings.Join(strings.Fields(description), " "), longestDescription)
}

func toolHeading(tool gjson.Result) string {
	heading := tool.Get("name").String() + "(" + properties(tool.Get("inputSchema"), deepestShown) + ")"
	if output := tool.Get("outputSchema"); output.IsObject() {
		heading += " -> {" + properties(output, deepestShown) + "}"
	}
	if tool.Get("annotations.readOnlyHint").Bool() {
		heading += "  [read-only]"
	}
	return heading
}

func properties(object gjson.Result, depth int) string {
	var shown []string
	members := object.Get("properties").Map()
	for _, property := range schema.Properties([]byte(object.Raw)) {
		entry := parameter(property.Name, property.Required)
		if spelt := cmp.Or(shape(members[property.Name], depth), strings.Join(property.Types, "|")); spelt != "" {
			entry += ": " + result.Shorten(spelt, longestType)
		}
		shown = append(shown, entry)
	}
	return strings.Join(shown, ", ")
}

// shape spells a choice of values, a list or an object that a schema defines in place, and gives "" for any other.
func shape(node gjson.Result, depth int) string {
	switch choices, kind := node.Get("enum"), node.Get("type").Str; {
	case choices.IsArray():
		var values []string
		for _, value := range choices.Array() {
			values = append(values, value.Raw)
		}
		return strings.Join(values, "|")
	case depth == 0:
	case kind == "array":
		if item := cmp.Or(shape(node.Get("items"), depth-1), node.Get("items.type").Str); item != "" {
			return "[" + item + "]"
		}
	case kind == "object" && node.Get("properties").Exists():
		return "{" + properties(node, depth-1) + "}"
	}
	return ""
}

func promptHeading(prompt gjson.Result) string {
	var shown []string
	for _, argument := range prompt.Get("arguments").Array() {
		shown = append(shown, parameter(argument.Get("name").String(), argument.Get("required").Bool()))
	}
	return prompt.Get("name").String() + "(" + strings.Join(shown, ", ") + ")"
}

func parameter(name string, required bool) string {
	if required {
		return name
	}
	return name + "?"
}
