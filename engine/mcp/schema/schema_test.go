package schema

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func mustCompile(t testing.TB, raw string) *Schema {
	t.Helper()
	schema, err := Compile([]byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestValidate(t *testing.T) {
	const optional = `{"anyOf":[{"type":"null"},{"type":"object","properties":{"n":{"type":"integer"}}}]}`
	for _, c := range []struct{ schema, value, want string }{
		{`{"properties":{"count":{"type":"integer"}}}`, `{"count":1.0}`, ""},
		{`{"properties":{"count":{"type":"integer"}}}`, `{"count":"1"}`, "count: got string, want integer"},
		{`{"additionalProperties":{"items":{"required":["sku"]}}}`, `{"0":[{"sku":1},{}]}`, "0[1]: missing property 'sku'"},
		{`{"maximum":9007199254740992}`, `9007199254740993`, "got 9007199254740993, want at most 9007199254740992"},
		{`{"multipleOf":0.01}`, `19.99`, ""},
		{`{"prefixItems":[{"type":"string"}]}`, `[1]`, "[0]: got number, want string"},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","items":[{"type":"string"}]}`, `[1]`, "[0]: got number, want string"},
		{`{"pattern":"^(?!x)\\p{L}+$"}`, `"été"`, ""},
		{`{"pattern":"^\\d$"}`, `"٣"`, `got "٣", want a match for ^\d$`},
		{`{"pattern":"^a$"}`, `"a\n"`, "got \"a\n\", want a match for ^a$"},
		{optional, `1`, "got number, want null or object"},
		{optional, `{"n":true}`, "n: got boolean, want integer"},
		{`{"items":false}`, `[0,1,2,3,4,5,6,7,8,9,10]`, "[0]: not allowed; [1]: not allowed; [2]: not allowed; and 8 more"},
	} {
		got := ""
		if err := mustCompile(t, c.schema).Validate([]byte(c.value)); err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.value, c.schema, got, c.want)
		}
	}
}

func TestWhatCannotBeCheckedNeverPasses(t *testing.T) {
	for _, c := range []struct{ schema, value, want string }{
		{`{"not":{"pattern":"^(a+)+$"}}`, `"` + strings.Repeat("a", 60) + `!"`, "matching took over"},
		{`{"maximum":1}`, `1e999999999`, "could not be checked"},
		{`{}`, `{} {}`, "not valid JSON"},
		{`{}`, ``, "not valid JSON"},
		{`{}`, strings.Repeat("[", 1<<20), "nested"},
		{`{"$ref":"#"}`, `1`, "cycle"},
	} {
		if err := mustCompile(t, c.schema).Validate([]byte(c.value)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20s against %s: got %v, want %q", c.value, c.schema, err, c.want)
		}
	}
}

func TestErrorsAreShortUnderConcurrentUse(t *testing.T) {
	schema := mustCompile(t, `{"additionalProperties":{"pattern":"^x"}}`)
	long := strings.Repeat("y", 10000)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if err := schema.Validate(fmt.Appendf(nil, `{%q:%q}`, long, long)); err == nil || len(err.Error()) > 500 {
				t.Errorf("got %v", err)
			}
		})
	}
	group.Wait()
}

func TestCompileRefuses(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "any.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for raw, want := range map[string]string{
		`{"$ref":"` + server.URL + `"}`:                     "never loaded",
		`{"$ref":"file://` + filepath.ToSlash(file) + `"}`:  "never loaded",
		`{"$ref":"other.json"}`:                             `refers to "other.json"`,
		`{"$ref":"#/$defs/gone"}`:                           `"#/$defs/gone" not found`,
		`{"$schema":"` + server.URL + `/draft-03/schema#"}`: "is not supported",
		`{"properties":{"a":{"required":true}}}`:            "properties.a.required: got boolean, want array",
		`{"pattern":"("}`:                                   "pattern: ",
		`{`:                                                 "not JSON",
	} {
		if _, err := Compile([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Compile(%s): got %v, want %q", raw, err, want)
		}
	}
}

func TestProperties(t *testing.T) {
	got := Properties([]byte(`{
		"$ref": "#/$defs/a~1b.c",
		"allOf": [{"required": ["size"], "properties": {"size": {"type": "integer"}}}],
		"oneOf": [
			{"properties": {"kind": {"const": "x"}, "x": {"enum": [1, 2.5, null]}}, "required": ["kind", "x"]},
			{"properties": {"kind": {"const": true}}, "required": ["kind"]}],
		"$defs": {"a/b.c": {"properties": {
			"size": {"type": ["number", "null"]},
			"tags": {"anyOf": [{"type": "array"}, {"type": "null"}]},
			"loop": {"$ref": "#/$defs/loop"}}},
			"loop": {"$ref": "#/$defs/loop"}}}`))
	want := []Property{
		{"size", []string{"integer"}, true},
		{"tags", []string{"array", "null"}, false},
		{"loop", nil, false},
		{"kind", []string{"string", "boolean"}, true},
		{"x", []string{"integer", "number", "null"}, false},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkValidate(b *testing.B) {
	schema := mustCompile(b, `{"type":"object","required":["items","total"],"properties":{"total":{"type":"integer"},
		"items":{"type":"array","items":{"type":"object","required":["sku"],"additionalProperties":false,"properties":{
		"sku":{"type":"string"},"name":{"type":"string"},"price":{"type":"number"},"stock":{"type":"integer"}}}}}}`)
	value := []byte(`{"items":[{"sku":"00742","name":"Blue Kettle","price":34.5,"stock":12}],"total":1}`)
	b.ReportAllocs()
	for b.Loop() {
		if err := schema.Validate(value); err != nil {
			b.Fatal(err)
		}
	}
}
