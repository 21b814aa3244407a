package schema

import (
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// deepestCombination bounds the work that a schema of nested anyOf, oneOf and allOf can cause.
const deepestCombination = 32

// Property is one member of an object schema.
type Property struct {
	Name string
	// Types holds the JSON Schema types that the value may have. It is empty where any will do.
	Types    []string
	Required bool
}

// Properties lists the members that an object schema names, in its order. It follows local
// references and combinations; a member is required only if every alternative requires it.
// What it cannot read it leaves out: Compile is what judges a schema.
func Properties(raw []byte) []Property {
	reader := shapeReader{root: gjson.ParseBytes(raw), referred: map[reference]shape{}}
	return reader.read(reader.root, true, 0).properties
}

// shape is what a schema says of a value's type and members.
type shape struct {
	types      []string
	properties []Property
}

type reference struct {
	pointer     string
	withMembers bool
}

type shapeReader struct {
	root     gjson.Result
	referred map[reference]shape
}

func (r shapeReader) read(node gjson.Result, withMembers bool, depth int) shape {
	if !node.IsObject() || depth > deepestCombination {
		return shape{}
	}
	keywords := node.Map()
	own := shape{types: declaredTypes(keywords)}
	if withMembers {
		own.properties = r.members(keywords)
	}
	if ref := keywords["$ref"]; ref.Exists() {
		own = both(own, r.follow(reference{ref.Str, withMembers}, depth))
	}
	for _, part := range keywords["allOf"].Array() {
		own = both(own, r.read(part, withMembers, depth+1))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		var alternatives []shape
		for _, alternative := range keywords[keyword].Array() {
			alternatives = append(alternatives, r.read(alternative, withMembers, depth+1))
		}
		own = both(own, anyOf(alternatives))
	}
	return own
}

func (r shapeReader) members(keywords map[string]gjson.Result) []Property {
	var declared, required shape
	for name, member := range keywords["properties"].ForEach {
		if name.Type == gjson.String {
			declared.properties = append(declared.properties, Property{Name: name.Str, Types: r.read(member, false, 0).types})
		}
	}
	for _, name := range keywords["required"].Array() {
		if name.Type == gjson.String {
			required.properties = append(required.properties, Property{Name: name.Str, Required: true})
		}
	}
	return both(declared, required).properties
}

// follow reads each reference once. One that leads back to itself says nothing the second time.
func (r shapeReader) follow(ref reference, depth int) shape {
	if known, ok := r.referred[ref]; ok {
		return known
	}
	r.referred[ref] = shape{}
	r.referred[ref] = r.read(Resolve(r.root, ref.pointer), ref.withMembers, depth+1)
	return r.referred[ref]
}

// Resolve returns what a $ref points to within root. The result does not exist unless the reference is a local JSON pointer.
func Resolve(root gjson.Result, reference string) gjson.Result {
	pointer, err := url.PathUnescape(reference)
	names := strings.Split(pointer, "/")
	if err != nil || names[0] != "#" {
		return gjson.Result{}
	}
	for _, name := range names[1:] {
		root = root.Get(gjson.Escape(strings.ReplaceAll(strings.ReplaceAll(name, "~1", "/"), "~0", "~")))
	}
	return root
}

func declaredTypes(keywords map[string]gjson.Result) []string {
	var types []string
	for _, name := range keywords["type"].Array() {
		types = appendNew(types, name.Str)
	}
	if types != nil {
		return types
	}
	if constant := keywords["const"]; constant.Exists() {
		return []string{typeOf(constant)}
	}
	for _, value := range keywords["enum"].Array() {
		types = appendNew(types, typeOf(value))
	}
	return types
}

func typeOf(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return "string"
	case value.Type == gjson.Number && value.Num == math.Trunc(value.Num):
		return "integer"
	case value.Type == gjson.Number:
		return "number"
	case value.IsBool():
		return "boolean"
	case value.IsArray():
		return "array"
	case value.IsObject():
		return "object"
	default:
		return "null"
	}
}

// both is the shape of a value that fits a and b.
func both(a, b shape) shape {
	merged := shape{types: commonTypes(a.types, b.types), properties: slices.Clone(a.properties)}
	for _, property := range b.properties {
		if i := indexOf(merged.properties, property.Name); i >= 0 {
			known := &merged.properties[i]
			known.Types, known.Required = commonTypes(known.Types, property.Types), known.Required || property.Required
		} else {
			merged.properties = append(merged.properties, property)
		}
	}
	return merged
}

// anyOf is the shape of a value that fits one of the alternatives.
func anyOf(alternatives []shape) shape {
	if len(alternatives) == 0 {
		return shape{}
	}
	merged := shape{types: alternatives[0].types, properties: slices.Clone(alternatives[0].properties)}
	for _, other := range alternatives[1:] {
		merged.types = eitherType(merged.types, other.types)
		for i := range merged.properties {
			known := &merged.properties[i]
			if j := indexOf(other.properties, known.Name); j >= 0 {
				known.Types, known.Required = eitherType(known.Types, other.properties[j].Types), known.Required && other.properties[j].Required
			} else {
				known.Required = false
			}
		}
		for _, property := range other.properties {
			if indexOf(merged.properties, property.Name) < 0 {
				merged.properties = append(merged.properties, Property{Name: property.Name, Types: property.Types})
			}
		}
	}
	return merged
}

func commonTypes(a, b []string) []string {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	var common []string
	for _, name := range slices.Concat(a, b) {
		if allows(a, name) && allows(b, name) {
			common = appendNew(common, name)
		}
	}
	return common
}

func allows(types []string, name string) bool {
	return slices.Contains(types, name) || name == "integer" && slices.Contains(types, "number")
}

func eitherType(a, b []string) []string {
	if a == nil || b == nil {
		return nil
	}
	return appendNew(slices.Clone(a), b...)
}

func indexOf(properties []Property, name string) int {
	return slices.IndexFunc(properties, func(p Property) bool { return p.Name == name })
}

func appendNew(list []string, names ...string) []string {
	for _, name := range names {
		if !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}
