package schema

import (
	"slices"
	"testing"
)

const folderSchema = `{"$ref": "#/$defs/folder", "$defs": {"folder": {"required": ["name"], "properties": {
	"name": {}, "readOnly": {}, "children": {"items": {"$ref": "#/$defs/folder"}},
	"owner": {"anyOf": [{"type": "null"}, {"properties": {"email": {}}, "additionalProperties": false}]},
	"labels": {"properties": {"colour": {}}, "additionalProperties": {"type": "string"}}},
	"if": {"required": ["owner"]}, "then": {"properties": {"names": {}}}}}}`

func TestStrays(t *testing.T) {
	input := ReadInput([]byte(folderSchema))
	for value, want := range map[string][]Stray{
		`{}`: nil,
		`{"name": "a", "names": [], "labels": {"color": "red"}}`: nil,
		`{"name": "a", "owner": {"email": "", "emails": ""}}`:    nil,
		`{"title": "a"}`:                        {{Name: "title", Missing: "name"}},
		`{"name": "a", "owner": {"emial": ""}}`: {{Path: "owner.", Name: "emial", Meant: "email", Forbidden: true}},
		`{"name": "a", "children": [1, {"name": "b", "children": [{"name": "c", "read_only": true}]}]}`: {{Path: "children[1].children[0].", Name: "read_only", Meant: "readOnly"}},
	} {
		if got := input.Strays([]byte(value)); !slices.Equal(got, want) {
			t.Errorf("Strays(%s) = %+v, want %+v", value, got, want)
		}
	}
	for _, unreadable := range []string{``, `true`, `{"$ref": "#"}`, `{"properties": 3, "items": 4}`} {
		if got := ReadInput([]byte(unreadable)).Strays([]byte(`{"a": [{"b": 1}]}`)); got != nil {
			t.Errorf("the schema %s has the strays %+v", unreadable, got)
		}
	}
}

func BenchmarkStrays(b *testing.B) {
	input, value := ReadInput([]byte(folderSchema)), []byte(`{"name":"reports","readOnly":true}`)
	b.ReportAllocs()
	for b.Loop() {
		input.Strays(value)
	}
}
