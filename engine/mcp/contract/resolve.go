package contract

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/schema"
)

// keywords are the members of a schema.
type keywords = map[string]gjson.Result

// resolve gives a schema's keywords, with those of the local schemas that it refers to.
// A reference that cannot be merged in stays among them.
func resolve(root, node gjson.Result) keywords {
	const mostHops = 16
	found := node.Map()
	for range mostHops {
		target := schema.Resolve(root, found["$ref"].Str)
		if !target.IsObject() {
			break
		}
		merged, ok := merge(found, "$ref", target.Map())
		if !ok {
			break
		}
		found = merged
	}
	return found
}

// merge puts inner in the place of one keyword of outer. It reports false where a rule of outer would hide one of inner.
func merge(outer keywords, replaced string, inner keywords) (keywords, bool) {
	merged := maps.Clone(inner)
	for keyword, value := range outer {
		if keyword == replaced {
			continue
		}
		if hidden := inner[keyword]; hidden.Exists() && !equal(hidden, value) && keyword != "default" && !slices.Contains(annotations, keyword) {
			return nil, false
		}
		merged[keyword] = value
	}
	return merged, true
}

// withoutNullBranch spells "X or null", as Pydantic writes an optional value, as X with a further type.
func withoutNullBranch(root gjson.Result, outer keywords) keywords {
	branches := outer["anyOf"].Array()
	if len(branches) != 2 || !equal(branches[1], gjson.Parse(`{"type":"null"}`)) {
		return outer
	}
	inner := resolve(root, branches[0])
	appliesToNull := func(keyword string) bool { return inner[keyword].Exists() }
	if inner["type"].Type != gjson.String || slices.ContainsFunc([]string{"enum", "const", "not", "if", "allOf", "anyOf", "oneOf", "$ref"}, appliesToNull) {
		return outer
	}
	inner["type"] = gjson.Parse(`[` + inner["type"].Raw + `,"null"]`)
	if merged, ok := merge(outer, "anyOf", inner); ok {
		return merged
	}
	return outer
}
