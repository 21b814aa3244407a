package contract

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpe2e/engine/mcp/schema"
)

func schemaVerdict(member, old, now string) (string, []Change) {
	tool := func(body string) []json.RawMessage { return list(`{"name":"t","` + member + `":` + body + `}`) }
	changes := DiffTools(tool(old), tool(now))
	return verdict(changes), changes
}

func TestChangesThatActAtADistance(t *testing.T) {
	const tagged = `{"oneOf":[{"type":"object","required":["kind"],"properties":{"kind":{"const":"a"},"n":{"maximum":@}}},{"$ref":"#/$defs/b"}],
		"$defs":{"b":{"type":"object","properties":{"kind":{"enum":["b"]}}}}}`
	// Each template has old, then now, in the place of its @.
	for _, c := range []struct{ template, old, now, asInput, asOutput string }{
		{`{"oneOf":[{"type":"integer","maximum":@},{"type":"integer","minimum":10}]}`, `5`, `20`, "breaks", "breaks"},
		{`{"oneOf":[{"type":"integer","maximum":@},{"type":"integer","minimum":10}]}`, `20`, `5`, "breaks", "breaks"},
		{`{"oneOf":[{"type":@},{"type":"number"}]}`, `"string"`, `["string","integer"]`, "breaks", "breaks"},
		{`{"oneOf":[{"type":"string","maxLength":@},{"type":"integer"}]}`, `5`, `20`, "safe", "breaks"},
		{`{"oneOf":[{"enum":@},{"const":3}]}`, `[1]`, `[1,2]`, "safe", "breaks"},
		{`{"oneOf":[{"enum":@},{"const":3}]}`, `[1]`, `[1,3]`, "breaks", "breaks"},
		{`{"oneOf":[{"minimum":1,"description":@},{"maximum":0}]}`, `"x"`, `"y"`, "safe", "safe"},
		{`{"oneOf":[{"required":@},{"required":["b"]}]}`, `["a"]`, `[]`, "breaks", "breaks"},
		{`{"properties":{"a":{"$ref":"#/$defs/n"},"b":{"oneOf":[{"$ref":"#/$defs/n"},{"minimum":10}]}},"$defs":{"n":{"maximum":@}}}`, `5`, `20`, "breaks", "breaks"},
		{`{"oneOf":[{"type":"array","items":{"$ref":"#"}},{"type":"string","maxLength":@}]}`, `5`, `20`, "safe", "breaks"},
		{tagged, `5`, `20`, "safe", "breaks"},
		{tagged, `20`, `5`, "breaks", "safe"},

		{`{"properties":{"a":{"enum":@},"b":{"not":{"$ref":"#/properties/a"}}}}`, `[1]`, `[1,2]`, "breaks", "breaks"},
		{`{"properties":{"a":{"enum":@},"b":{"not":{"$ref":"#/$defs/a"}}},"$defs":{"a":{"$ref":"#/properties/a"}}}`, `[1]`, `[1,2]`, "breaks", "breaks"},
		{`{"properties":{"a":{"$anchor":"a","enum":@},"b":{"if":{"$ref":"#a"},"then":false}}}`, `[1]`, `[1,2]`, "breaks", "breaks"},
		{`{"properties":{"a":{"enum":@},"b":{"not":{"$ref":"#"}}}}`, `[1]`, `[1,2]`, "breaks", "breaks"},
		{`{"properties":{"a":{"$ref":"#/$defs/a"},"b":{"not":{"$ref":"#/$defs/b"}}},"$defs":{"a":{"enum":@},"b":{"const":1}}}`, `[1]`, `[1,2]`, "safe", "breaks"},

		{`{"additionalProperties":{"type":"string"},"properties":{@}}`, ``, `"a":{"type":"integer"}`, "breaks", "breaks"},
		{`{"additionalProperties":{"type":"string"},"properties":{@}}`, ``, `"a":{"type":"string","description":"x"}`, "safe", "safe"},
		{`{"additionalProperties":{"type":"string"},"properties":{@}}`, ``, `"a":{}`, "safe", "breaks"},
		{`{"additionalProperties":{"type":"string"}@}`, ``, `,"properties":{"a":{"type":"integer"}},"required":["a"]`, "breaks", "breaks"},
		{`{"unevaluatedProperties":{"type":"string"},"properties":{@}}`, ``, `"a":{"type":"integer"}`, "breaks", "breaks"},
		{`{"patternProperties":{"^a":{"type":"string"}},"properties":{@}}`, ``, `"a":{"type":"string","maxLength":1}`, "breaks", "safe"},
		{`{"patternProperties":{"^x":{"type":"string"}},"properties":{@}}`, ``, `"a":{"type":"integer"}`, "safe", "safe"},
		{`{"additionalProperties":{},"properties":{@}}`, ``, `"a":{"type":"integer"}`, "safe", "safe"},
		{`{"additionalProperties":false,"properties":{@}}`, ``, `"a":{"type":"integer"}`, "safe", "safe"},
	} {
		old, now := strings.Replace(c.template, "@", c.old, 1), strings.Replace(c.template, "@", c.now, 1)
		for member, want := range map[string]string{"inputSchema": c.asInput, "outputSchema": c.asOutput} {
			if got, changes := schemaVerdict(member, old, now); got != want {
				t.Errorf("%s from %s to %s: got %v, want %s", member, old, now, changes, want)
			}
		}
	}
}

// TestCompatibleChangesAgreeWithTheValidator changes one leaf of a random schema.
func TestCompatibleChangesAgreeWithTheValidator(t *testing.T) {
	leaf := rapid.SampledFrom([]string{`{}`, `false`, `{"type":"integer"}`, `{"type":"number"}`, `{"type":"string"}`, `{"type":["string","null"]}`,
		`{"maximum":1}`, `{"maximum":3}`, `{"minimum":2}`, `{"enum":[1]}`, `{"enum":[1,2,"a"]}`, `{"const":2}`, `{"type":"integer","maximum":1}`})
	wrapper := rapid.SampledFrom([]string{`{"oneOf":[%s,%s]}`, `{"anyOf":[%s,%s]}`, `{"allOf":[%s,%s]}`, `{"not":%s,"allOf":[%s]}`, `{"if":%s,"then":%s}`,
		`{"items":%s,"contains":%s}`, `{"properties":{"k":%s},"additionalProperties":%s}`, `{"prefixItems":[%s],"items":%s}`})
	values := strings.Fields(`null 1 2 3 4 1.5 "a" "b" [] [1] [2,"a"] ["a",3] {} {"k":1} {"k":"a"} {"k":2,"z":3} {"z":"a"}`)
	rapid.Check(t, func(t *rapid.T) {
		body := `{"$ref":"#/properties/changed"}`
		for range rapid.IntRange(1, 3).Draw(t, "depth") {
			parts := rapid.Permutation([]any{body, leaf.Draw(t, "other")}).Draw(t, "order")
			body = fmt.Sprintf(wrapper.Draw(t, "wrapper"), parts...)
		}
		whole := func(changed string) string { return `{"properties":{"changed":` + changed + `,"v":` + body + `}}` }
		old, now := whole(leaf.Draw(t, "old")), whole(leaf.Draw(t, "now"))
		accepts := func(text, value string) bool {
			compiled, err := schema.Compile([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			return compiled.Validate([]byte(`{"v":`+value+`}`)) == nil
		}
		for member, pair := range map[string][2]string{"inputSchema": {old, now}, "outputSchema": {now, old}} {
			if got, _ := schemaVerdict(member, old, now); got == "breaks" {
				continue
			}
			for _, value := range values {
				if accepts(pair[0], value) && !accepts(pair[1], value) {
					t.Fatalf("the %s went from %s to %s, which breaks on %s", member, old, now, value)
				}
			}
		}
	})
}
