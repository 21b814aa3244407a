// Package builder draws forms from tools' schemas, and writes Starlark from what is typed into them.
// Nothing that a user or a server wrote reaches a script but as a quoted string, a number or a name made here.
package builder

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/web/ui/form"
)

// Tool is one that a server lists.
type Tool struct {
	Name, Description string
	ReadOnly          bool
	Definition        []byte
}

// Tools are a server's.
type Tools []Tool

// ToolsOf reads definitions as a server sent them.
func ToolsOf(definitions []json.RawMessage) (tools Tools) {
	for _, raw := range definitions {
		tool := gjson.ParseBytes(raw)
		tools = append(tools, Tool{tool.Get("name").Str, tool.Get("description").Str, tool.Get("annotations.readOnlyHint").Type == gjson.True, raw})
	}
	return tools
}

// Find gives nil for a name that is not listed.
func (t Tools) Find(name string) *Tool {
	if i := slices.IndexFunc(t, func(tool Tool) bool { return tool.Name == name }); i >= 0 {
		return &t[i]
	}
	return nil
}

// Names gives theirs, in order.
func (t Tools) Names() (names []string) {
	for _, tool := range t {
		names = append(names, tool.Name)
	}
	return names
}

type parameter struct {
	schema.Property
	detail gjson.Result
}

func (t Tool) parameters() (all []parameter) {
	input := gjson.GetBytes(t.Definition, "inputSchema")
	details := input.Get("properties").Map()
	for _, property := range schema.Properties([]byte(input.Raw)) {
		all = append(all, parameter{property, details[property.Name]})
	}
	return all
}

func (p parameter) field(step form.Row) string { return step.Name("arg." + p.Name) }

// only says whether the parameter has this type and, null aside, no other.
func (p parameter) only(kind string) bool {
	return slices.Contains(p.Types, kind) && !slices.ContainsFunc(p.Types, func(other string) bool { return other != kind && other != "null" })
}

// Fields gives a control for each of the tool's parameters.
func (t Tool) Fields(f *form.Form, step form.Row) (fields []form.Field) {
	for _, p := range t.parameters() {
		field := f.Field("text", p.field(step), view.Brief(p.Name, 100))
		choices := p.detail.Get("enum").Array()
		switch {
		case p.only("boolean"):
			choices = gjson.Parse("[true, false]").Array()
		case strings.Contains(field.Value, "\n"): // an input would drop the line breaks
			field.Kind = "area"
		case p.only("object"):
			field.Kind, field.Example = "area", `{"name": "value"}`
		case p.only("array"):
			field.Kind, field.Example = "area", `["one", "two"]`
		}
		for _, choice := range choices {
			field = field.Offer(choice.String(), choice.String())
		}
		if fallback := p.detail.Get("default"); fallback.Exists() {
			field.Example = view.Brief(fallback.String(), 100)
		}
		if field.Type = strings.Join(p.Types, " or "); p.Required {
			field.Type = strings.TrimPrefix(field.Type+", required", ", ")
		}
		field.Hint = view.Brief(p.detail.Get("description").Str, 300)
		fields = append(fields, field)
	}
	return fields
}

// strayArguments returns those that a step has values for and its tool, which may be nil, does not take. That happens when
// a test is opened after its tool has changed. They are shown and refused, since dropping them would change the test unseen.
func strayArguments(f *form.Form, step form.Row, tool *Tool) (strays []parameter) {
	var known []parameter
	if tool != nil {
		known = tool.parameters()
	}
	for _, field := range slices.Sorted(maps.Keys(f.Values)) {
		name, isArgument := strings.CutPrefix(field, step.Name("arg."))
		if isArgument && f.Get(field) != "" && !slices.ContainsFunc(known, func(p parameter) bool { return p.Name == name }) {
			strays = append(strays, parameter{Property: schema.Property{Name: name}})
		}
	}
	return strays
}

// Fields returns the controls of a step's arguments.
func (t Tools) Fields(f *form.Form, step form.Row) (fields []form.Field) {
	tool := t.Find(f.Get(step.Name("tool")))
	if tool != nil {
		fields = tool.Fields(f, step)
	}
	for _, p := range strayArguments(f, step, tool) {
		field := f.Field("area", p.field(step), view.Brief(p.Name, 100))
		field.Type = "not known on this target"
		fields = append(fields, field)
	}
	return fields
}

// value reads what was typed as the parameter's type, and gives JSON.
func (p parameter) value(text string) (gjson.Result, bool) {
	if !p.only("string") && json.Valid([]byte(text)) {
		value := gjson.Parse(strings.TrimSpace(text))
		if len(p.Types) == 0 || slices.ContainsFunc(typesOf(value), func(kind string) bool { return slices.Contains(p.Types, kind) }) {
			return value, true
		}
	}
	return textValue(text), len(p.Types) == 0 || slices.Contains(p.Types, "string")
}

func textValue(text string) gjson.Result {
	quoted, _ := json.Marshal(text) // a string always can be
	return gjson.ParseBytes(quoted)
}

func typesOf(value gjson.Result) []string {
	switch {
	case value.IsObject():
		return []string{"object"}
	case value.IsArray():
		return []string{"array"}
	case value.IsBool():
		return []string{"boolean"}
	case value.Type == gjson.Number && !strings.ContainsAny(value.Raw, ".eE"):
		return []string{"integer", "number"}
	}
	return []string{strings.ToLower(value.Type.String())}
}

// cellType is that of a column which fills a parameter that takes no text.
func (p parameter) cellType() cellType {
	switch {
	case p.only("integer"):
		return intCell
	case p.only("number"):
		return floatCell
	case p.only("boolean"):
		return boolCell
	}
	return jsonCell
}

func (p parameter) mismatch() error {
	return fmt.Errorf("the argument %s takes a JSON %s", view.Brief(p.Name, 100), strings.Join(p.Types, " or "))
}

// Arguments gives the JSON object that the tool's Fields hold. A blank field is left out.
func (t Tool) Arguments(f *form.Form, step form.Row) (json.RawMessage, error) {
	arguments := map[string]json.RawMessage{}
	for _, p := range t.parameters() {
		if text := f.Text(p.field(step)); text != "" {
			if text == emptyText {
				text = ""
			}
			value, ok := p.value(text)
			if !ok {
				return nil, form.Invalid(p.field(step), "%v", p.mismatch())
			}
			arguments[p.Name] = json.RawMessage(value.Raw)
		}
	}
	return json.Marshal(arguments)
}
