package schema

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNamesFollowReferencesListsAndAlternatives(t *testing.T) {
	declared := ReadInput([]byte(`{
		"$defs": {"Size": {"enum": [1, 2]}},
		"properties": {
			"size": {"anyOf": [{"$ref": "#/$defs/Size"}, {"type": "null"}]},
			"tags": {"items": {"oneOf": [{"const": "new"}, {"const": "old"}]}},
			"lines": {"items": {"properties": {"sku": {}, "note": {}}}}
		}}`)).Declared()
	want := Names{[]string{"size", "tags", "lines", "lines[].sku", "lines[].note"}, []string{"size=1", "size=2", "tags[]=new", "tags[]=old"}}
	if diff := cmp.Diff(want, declared); diff != "" {
		t.Error(diff)
	}
	sent := declared.SentIn([]byte(`{"size": 2.0, "tags": ["old", "odd"], "lines": [{"sku": 1, "stray": 2}], "other": 1}`))
	if diff := cmp.Diff(Names{[]string{"size", "tags", "lines", "lines[].sku"}, []string{"size=2", "tags[]=old"}}, sent); diff != "" {
		t.Error(diff)
	}
}

func TestNamesOfARecursiveSchemaEnd(t *testing.T) {
	got := ReadInput([]byte(`{"properties": {"not": {"$ref": "#"}}}`)).Declared().Arguments
	if diff := cmp.Diff([]string{"not", "not.not", "not.not.not"}, got); diff != "" {
		t.Error(diff)
	}
}
