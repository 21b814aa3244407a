package contract

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// keywords are the members of a schema.
type keywords = map[string]gjson.Result

// resolve gives a schema's keywords, with those of the local schemas that it refers to.
// A reference that cannot be merged in stays among them.
func resolve(root, schema gjson.Result) keywords {
	const mostHops = 16
	found := schema.Map()
	for range mostHops {
		target := pointedAt(root, found["$ref"].Str)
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

// pointedAt follows a JSON pointer within root. For any other reference it gives nothing.
func pointedAt(root gjson.Result, reference string) gjson.Result {
	pointer, err := url.PathUnescape(reference)
	names := strings.Split(pointer, "/")
	if err != nil || names[0] != "#" {
		return gjson.Result{}
	}
	for _, name := range names[1:] {
		root = root.Get(gjson.Escape(strings.NewReplacer("~1", "/", "~0", "~").Replace(name)))
	}
	return root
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
func withoutNullBranch(root gjson.Result, schema keywords) keywords {
	branches := schema["anyOf"].Array()
	if len(branches) != 2 || !equal(branches[1], gjson.Parse(`{"type":"null"}`)) {
		return schema
	}
	inner := resolve(root, branches[0])
	appliesToNull := func(keyword string) bool { return inner[keyword].Exists() }
	if inner["type"].Type != gjson.String || slices.ContainsFunc([]string{"enum", "const", "not", "if", "allOf", "anyOf", "oneOf", "$ref"}, appliesToNull) {
		return schema
	}
	inner["type"] = gjson.Parse(`[` + inner["type"].Raw + `,"null"]`)
	if merged, ok := merge(schema, "anyOf", inner); ok {
		return merged
	}
	return schema
}
