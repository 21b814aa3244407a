package contract

import (
	"encoding/json"
	"slices"
	"testing"
)

func list(items ...string) (raw []json.RawMessage) {
	for _, item := range items {
		raw = append(raw, json.RawMessage(item))
	}
	return raw
}

func verdict(changes []Change) string {
	switch {
	case len(changes) == 0:
		return "same"
	case slices.ContainsFunc(changes, func(c Change) bool { return c.Breaking }):
		return "breaks"
	default:
		return "safe"
	}
}

func TestSchemaChangesAreClassedByDirection(t *testing.T) {
	const tree = `{"$ref":"#/$defs/n"}},"$defs":{"n":{"properties":{"next":{"$ref":"#/$defs/n"},"v":`
	for _, c := range []struct{ old, now, asInput, asOutput string }{
		{`{"type":"string","enum":["a","b"]}}`, `{"enum":["b","a"],"type":["string"]}}`, "same", "same"},
		{`{"maximum":1}}`, `{"maximum":1.0}}`, "same", "same"},
		{`false,"b":{"minimum":1}}`, `false,"b":{"minimum":1.0}}`, "same", "same"},
		{`{"description":"x"}}`, `{"description":"y"}}`, "safe", "safe"},
		{`{"type":"number"}}`, `{"type":"integer"}}`, "breaks", "safe"},
		{`{"type":"string"}}`, `{"type":["string","null"]}}`, "safe", "breaks"},
		{`{"type":"string"}}`, `{"type":"integer"}}`, "breaks", "breaks"},
		{`{"enum":[1,2]}}`, `{"enum":[1]}}`, "breaks", "safe"},
		{`{"enum":[1]}}`, `{}}`, "safe", "breaks"},
		{`{"minimum":1}}`, `{"minimum":2}}`, "breaks", "safe"},
		{`{"maximum":9007199254740993}}`, `{"maximum":9007199254740992}}`, "breaks", "safe"},
		{`{"maxLength":1}}`, `{"maxLength":2}}`, "safe", "breaks"},
		{`{}}`, `{"pattern":"a"}}`, "breaks", "safe"},
		{`{"pattern":"b"}}`, `{"pattern":"a"}}`, "breaks", "breaks"},
		{`{"default":1}}`, `{"default":2}}`, "breaks", "safe"},
		{`{"if":{"const":1}}}`, `{"if":{"const":2}}}`, "breaks", "breaks"},
		{`{}}`, `{}},"required":["a"]`, "breaks", "safe"},
		{`{}},"required":["a"]`, `{}}`, "safe", "breaks"},
		{`{}}`, `{},"b":{}}`, "safe", "safe"},
		{`{}}`, `{},"b":{}},"required":["b"]`, "breaks", "safe"},
		{`{},"b":{}}`, `{}}`, "breaks", "breaks"},
		{`{}}`, `{}},"additionalProperties":false`, "breaks", "safe"},
		{`{}}`, `false}`, "breaks", "safe"},
		{`{"items":{"maximum":5}}}`, `{"items":{"maximum":4}}}`, "breaks", "safe"},
		{`{"anyOf":[{"type":"null"},{"maximum":5}]}}`, `{"anyOf":[{"maximum":6},{"type":"null"}]}}`, "safe", "breaks"},
		{`{"anyOf":[{"type":"null"},{"type":"string"}]}}`, `{"anyOf":[{"type":"null"}]}}`, "breaks", "safe"},
		{tree + `{"maximum":5}}}}`, tree + `{"maximum":4}}}}`, "breaks", "safe"},
		{`{"type":"string"}}`, `{"$ref":"#/$defs/s"}},"$defs":{"s":{"type":"string"}}`, "same", "same"},
		{`{"$ref":"#/$defs/a%3Cb%3E"}},"$defs":{"a<b>":{"maximum":5}}`, `{"$ref":"#/$defs/a%3Cb%3E"}},"$defs":{"a<b>":{"maximum":4}}`, "breaks", "safe"},
		{`{"$ref":"#s"}},"$defs":{"s":{"$anchor":"s","maximum":5}}`, `{"$ref":"#s"}},"$defs":{"s":{"$anchor":"s","maximum":4}}`, "breaks", "breaks"},
		{`{"$ref":"#/$defs/s","required":["x"]}},"$defs":{"s":{"required":["y"]}}`, `{"$ref":"#/$defs/s","required":["x"]}},"$defs":{"s":{"required":["y","z"]}}`, "breaks", "breaks"},
		{`{"type":"string","maxLength":5}}`, `{"anyOf":[{"type":"string","maxLength":5},{"type":"null"}],"default":null}}`, "safe", "breaks"},
		{`{"anyOf":[{"type":"string"},{"type":"null"}]}}`, `{"type":"string"}}`, "breaks", "safe"},
		{`{"not":{"$ref":"#/$defs/s"}}},"$defs":{"s":{"const":1}}`, `{"not":{"$ref":"#/$defs/s"}}},"$defs":{"s":{"const":2}}`, "breaks", "breaks"},
	} {
		for member, want := range map[string]string{"inputSchema": c.asInput, "outputSchema": c.asOutput} {
			tool := func(rest string) []json.RawMessage {
				text := `{"name":"t","` + member + `":{"properties":{"a":` + rest + `}}`
				if !json.Valid([]byte(text)) {
					t.Fatalf("not JSON: %s", text)
				}
				return list(text)
			}
			if changes := DiffTools(tool(c.old), tool(c.now)); verdict(changes) != want {
				t.Errorf("%s from %s to %s: got %v, want %s", member, c.old, c.now, changes, want)
			}
		}
	}
}

func TestChangesOfItems(t *testing.T) {
	for _, c := range []struct {
		diff     func(old, now []json.RawMessage) []Change
		old, now string
		want     []Change
	}{
		{DiffTools, `{"name":"a"}`, `{"name":"b"}`, []Change{{"a", "was removed", true}, {"b", "was added", false}}},
		{DiffTools, `{"name":"a","title":null}`, `{"name":"a"}`, nil},
		{DiffTools, `{"name":"a","description":"x"}`, `{"name":"a","description":"y"}`, []Change{{"a", `the description changed from "x" to "y"`, false}}},
		{DiffTools, `{"name":"a","outputSchema":{}}`, `{"name":"a"}`, []Change{{"a", "the output schema, which was {}, is gone", true}}},
		{DiffTools, `{"name":"a","annotations":{"readOnlyHint":true}}`, `{"name":"a"}`, []Change{{"a", "the annotation readOnlyHint, which was true, is gone", true}}},
		{DiffTools, `{"name":"a"}`, `{"name":"a","annotations":{"destructiveHint":true}}`, []Change{{"a", "the annotation destructiveHint is now true", false}}},
		{DiffTools, `{"name":"a"}`, `{"name":"a","execution":{"taskSupport":"required"}}`, []Change{{"a", `execution is now {"taskSupport":"required"}`, true}}},
		{DiffPrompts, `{"name":"p","arguments":[{"name":"x"}]}`, `{"name":"p","arguments":[{"name":"y"},{"name":"x","required":true}]}`,
			[]Change{{"p", `argument "x": required is now true`, true}, {"p", `argument "y" was added`, false}}},
		{DiffResources, `{"uri":"u","mimeType":"a/b"}`, `{"uri":"u","mimeType":"a/c"}`, []Change{{"u", `the mimeType changed from "a/b" to "a/c"`, true}}},
		{DiffResourceTemplates, `{"uriTemplate":"u/{a}","name":"n"}`, `{"uriTemplate":"u/{a}","name":"m"}`, []Change{{"u/{a}", `the name changed from "n" to "m"`, false}}},
	} {
		if got := c.diff(list(c.old), list(c.now)); !slices.Equal(got, c.want) {
			t.Errorf("from %s to %s: got %v, want %v", c.old, c.now, got, c.want)
		}
	}
}
