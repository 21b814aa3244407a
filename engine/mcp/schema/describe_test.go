package schema

import (
	"slices"
	"testing"
)

func TestFormatProblemsNameEachFieldOnce(t *testing.T) {
	raw := []byte(`{"properties":{"rows":{"items":{"properties":{"at":{"anyOf":[{"type":"null"},{"format":"date"}]}}}},"hosts":{"additionalProperties":{"format":"ipv4"}}}}`)
	schema, err := Options{Formats: FormatsChecked}.Compile(raw)
	if err != nil {
		t.Fatal(err)
	}
	both := []string{"hosts.* is no ipv4: want a value such as 192.0.2.1", "rows[].at is no date: want a value such as 2026-03-02"}
	for value, want := range map[string][]string{
		`{"rows":[{"at":"today"},{"at":null},{"at":"2026"}],"hosts":{"a":"1","b":"2"}}`: both,
		`{"rows":[{},{"at":"soon"}]}`:    both[1:],
		`{"rows":[{"at":"2026-03-02"}]}`: nil,
	} {
		if got := FormatProblems(schema.Validate([]byte(value)), raw); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", value, got)
		}
	}
}
