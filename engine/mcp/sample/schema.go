// Package sample makes up values for JSON Schemas, for check --call, generate and fuzz.
// The values are JSON text. They are guesses, which the caller must validate.
package sample

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire/jsonrpc"
)

// mostNesting bounds how far references and members are followed, since a schema may refer to itself.
const mostNesting = 6

// Schema is one node of a JSON Schema with local references followed, allOf merged,
// and the first alternative that is not null taken.
type Schema struct {
	root, keywords gjson.Result
}

// Resolve reads a node of the schema root.
func Resolve(root, node gjson.Result) Schema { return Schema{root, resolve(root, node, 0)} }

func resolve(root, node gjson.Result, depth int) gjson.Result {
	if !node.IsObject() || depth > mostNesting {
		return gjson.Parse("{}")
	}
	parts, alternatives := node.Get("allOf").Array(), node.Get("anyOf")
	if !alternatives.Exists() {
		alternatives = node.Get("oneOf")
	}
	if i := slices.IndexFunc(alternatives.Array(), func(part gjson.Result) bool { return part.Get("type").Str != "null" }); i >= 0 {
		parts = append(parts, alternatives.Array()[i])
	}
	if reference := node.Get("$ref").Str; reference != "" {
		parts = append(parts, schema.Resolve(root, reference))
	}
	if len(parts) == 0 {
		return node
	}
	var merged members
	for _, part := range parts {
		merged.mergeKeywords(resolve(root, part, depth+1))
	}
	merged.mergeKeywords(node)
	return gjson.Parse(merged.String())
}

// members is a JSON object that keeps the order of its names.
type members struct{ names, values []string }

func (m *members) set(name, value string) {
	if i := slices.Index(m.names, name); i >= 0 {
		m.values[i] = value
		return
	}
	m.names, m.values = append(m.names, name), append(m.values, value)
}

// mergeKeywords adds up properties and required names. Any other keyword replaces an earlier one.
func (m *members) mergeKeywords(node gjson.Result) {
	for name, value := range node.ForEach {
		switch i := slices.Index(m.names, name.Str); {
		case i >= 0 && name.Str == "properties":
			var properties members
			for _, object := range []gjson.Result{gjson.Parse(m.values[i]), value} {
				for name, property := range object.ForEach {
					properties.set(name.Str, property.Raw)
				}
			}
			m.values[i] = properties.String()
		case i >= 0 && name.Str == "required":
			m.values[i] = gjson.Get("["+m.values[i]+","+value.Raw+"]", "@flatten").Raw
		default:
			m.set(name.Str, value.Raw)
		}
	}
}

func (m members) String() string {
	pairs := make([]string, len(m.names))
	for i, name := range m.names {
		pairs[i] = Quote(name) + ":" + m.values[i]
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

// Quote returns text as a JSON string.
func Quote(text string) string { return string(jsonrpc.AppendString(nil, text)) }

// JSON returns the merged keywords as an object.
func (s Schema) JSON() string { return s.keywords.Raw }

// Get returns a keyword's value.
func (s Schema) Get(keyword string) gjson.Result { return s.keywords.Get(keyword) }

// Has reports whether the schema has a keyword.
func (s Schema) Has(keyword string) bool { return s.Get(keyword).Exists() }

// Type returns the first type that is not null. A schema that names none is taken for a string, or for an object if it has properties.
func (s Schema) Type() string {
	types := s.Get("type").Array()
	switch i := slices.IndexFunc(types, func(name gjson.Result) bool { return name.Str != "null" }); {
	case i >= 0:
		return types[i].Str
	case len(types) > 0:
		return "null"
	case s.Has("properties"):
		return "object"
	default:
		return "string"
	}
}

// Property returns the schema of an object's member.
func (s Schema) Property(name string) Schema {
	return Resolve(s.root, s.Get("properties").Get(gjson.Escape(name)))
}

// Required lists the members that an object must have.
func (s Schema) Required() (names []string) {
	for _, name := range s.Get("required").Array() {
		if name.Type == gjson.String && !slices.Contains(names, name.Str) {
			names = append(names, name.Str)
		}
	}
	return names
}

// Item returns the schema of an array's item at an index.
func (s Schema) Item(index int) Schema {
	for _, keyword := range []string{"prefixItems", "items"} {
		if leading := s.Get(keyword); leading.IsArray() && index < len(leading.Array()) {
			return Resolve(s.root, leading.Get(strconv.Itoa(index)))
		}
	}
	return Resolve(s.root, s.Get("items"))
}
