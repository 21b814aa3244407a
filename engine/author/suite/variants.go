package suite

import (
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/script/emit"
)

// variants returns the Starlark list for the member "variants", which maps each name to what the variant changes.
func (o object) variants() string {
	var calls []string
	o.entries(o.members["variants"], `"variants"`, func(name string, value gjson.Result) {
		variant := o.object(value, "a variant", []string{"descriptions", "arguments", "instructions", "hide"})
		if len(variant.members) == 0 {
			o.fail(value, "the unchanged server is always tried too", "the variant %q changes nothing", name)
		}
		call := "agent.variant(" + emit.String(name) + variant.keywords("instructions")
		if variant.has("hide") {
			call += ", hide = " + emit.OneLine.Strings(variant.texts("hide"))
		}
		if variant.has("descriptions") {
			call += ", descriptions = " + o.textDict(variant.members["descriptions"], `"descriptions"`)
		}
		if variant.has("arguments") {
			var tools []string
			o.entries(variant.members["arguments"], `"arguments"`, func(tool string, arguments gjson.Result) {
				tools = append(tools, emit.String(tool)+": "+o.textDict(arguments, "the arguments of "+tool))
			})
			call += ", arguments = {" + strings.Join(tools, ", ") + "}"
		}
		calls = append(calls, call+")")
	})
	return "[" + strings.Join(calls, ", ") + "]"
}

// entries visits the members of an object whose names are the user's own.
func (d *document) entries(value gjson.Result, what string, visit func(name string, value gjson.Result)) {
	if !value.IsObject() {
		d.fail(value, "", "%s must be an object", what)
		return
	}
	for key, member := range value.ForEach {
		visit(key.Str, member)
	}
}

// textDict returns an object of texts as a Starlark dict.
func (d *document) textDict(value gjson.Result, what string) string {
	var items []string
	d.entries(value, what, func(name string, text gjson.Result) {
		items = append(items, emit.String(name)+": "+emit.String(d.scalar(name, text)))
	})
	return "{" + strings.Join(items, ", ") + "}"
}
