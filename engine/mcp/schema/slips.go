package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/text/suggest"
)

// The keywords of all dialects, by what they hold.
var (
	// holdSchemas have a schema or a list of them, and holdNamedSchemas an object of them.
	holdSchemas = strings.Fields(`allOf anyOf oneOf not if then else items prefixItems additionalItems contains
		additionalProperties propertyNames unevaluatedItems unevaluatedProperties`)
	holdNamedSchemas = strings.Fields(`properties patternProperties dependentSchemas dependencies $defs definitions`)
	holdValues       = strings.Fields(`type enum const required dependentRequired multipleOf minimum maximum exclusiveMinimum
		exclusiveMaximum minLength maxLength pattern format minItems maxItems uniqueItems minContains maxContains
		minProperties maxProperties $ref $dynamicRef $recursiveRef`)
	checking = slices.Concat(holdSchemas, holdNamedSchemas, holdValues)
	// annotations check nothing. OpenAPI's are among them, since servers' schemas often have those.
	annotations = strings.Fields(`title description default examples deprecated readOnly writeOnly contentEncoding
		contentMediaType contentSchema id example nullable discriminator`)
)

// Slip names what makes a valid schema check less than its writer meant, or gives "".
// JSON Schema passes over any key that it does not know.
func Slip(raw []byte) string {
	root := gjson.ParseBytes(raw)
	if slip := slipIn(root); slip != "" || !root.IsObject() {
		return slip
	}
	for key := range root.Map() {
		if slices.Contains(checking, key) {
			return ""
		}
	}
	return `it has no keyword such as "type", "required" or "properties"`
}

// isSlipFor asks more of a likeness than a hint does, since "note" is no slip for "not", nor "style" for "type".
func isSlipFor(key, keyword string) bool {
	return keyword != "" && levenshtein.ComputeDistance(suggest.Fold(key), suggest.Fold(keyword)) <= len(keyword)/4
}

// slipIn takes a schema, or a list of them.
func slipIn(node gjson.Result) (slip string) {
	if node.Type != gjson.JSON {
		return ""
	}
	node.ForEach(func(name, value gjson.Result) bool {
		switch key := name.Str; {
		case node.IsArray(), slices.Contains(holdSchemas, key):
			slip = slipIn(value)
		case slices.Contains(holdNamedSchemas, key):
			slip = slipIn(value.Get("@values"))
		case slices.Contains(holdValues, key), slices.Contains(annotations, key), strings.HasPrefix(key, "$"), strings.HasPrefix(key, "x-"):
		case value.Get("type").Exists():
			slip = fmt.Sprintf(`%q is no keyword; put it under "properties"`, key)
		default:
			if nearest := suggest.Nearest(key, checking); isSlipFor(key, nearest) {
				slip = fmt.Sprintf("%q is no keyword; did you mean %q?", key, nearest)
			}
		}
		return slip == ""
	})
	return slip
}
