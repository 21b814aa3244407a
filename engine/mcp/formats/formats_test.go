package formats

import (
	"encoding/json"
	"testing"
)

func TestFormats(t *testing.T) {
	for name, c := range map[string]struct{ valid, invalid []any }{
		"date-time": {
			[]any{"2026-03-02T09:15:00.120000+01:00", "2026-03-02 09:15:00+0100", "2016-12-31t23:59:60z", json.Number("7"), nil},
			[]any{"2026-03-02T09:15:00.120000", "2026-03-02", "2026-02-30T09:15:00Z", "2026-03-02T24:00:00Z", "2026-03-02T09:15Z", ""},
		},
		"date":          {[]any{"2024-02-29"}, []any{"2026-02-29", "2026-3-2", "2026-03-02T00:00:00Z"}},
		"time":          {[]any{"09:15:00-05"}, []any{"09:15:00", "9:15:00Z"}},
		"duration":      {[]any{"P1W", "P1DT2S"}, []any{"P", "PT", "P1DT", "PT0.5S", "90s", "p1d"}},
		"email":         {[]any{"a.b+c@x.example"}, []any{"ada@localhost", "Ada <a@example.com>", "a..b@example.com", ""}},
		"hostname":      {[]any{"localhost", "example.com."}, []any{"a_b.example", "-a.example", ""}},
		"ipv4":          {nil, []any{"192.0.2.01", "::1", "192.0.2"}},
		"ipv6":          {[]any{"::ffff:192.0.2.1"}, []any{"192.0.2.1", "fe80::1%eth0"}},
		"uri":           {[]any{"urn:a:b", "file:///tmp/a", "http://[::1]:80/?a=b#c"}, []any{"/a", "https://example.com/a b", "https://example.com/é", "https://example.com/?a[]=1", ""}},
		"uri-reference": {[]any{"", "#a", "../a"}, []any{"a b", `a\b`}},
		"uri-template":  {[]any{"file:///{+path}{?a,b*}"}, []any{"/{a", "/a b"}},
		"uuid":          {nil, []any{"123e4567e89b12d3a456426614174000"}},
		"json-pointer":  {[]any{""}, []any{"a", "/~2"}},
		"byte":          {[]any{""}, []any{"aGk", "a-_="}},
		"int32":         {[]any{json.Number("1.0"), "text"}, []any{json.Number("2147483648"), json.Number("1.5")}},
		"made-up":       {[]any{"anything"}, nil},
	} {
		for _, value := range c.valid {
			if err := Check(name, value); err != nil {
				t.Errorf("%s %q: %v", name, value, err)
			}
		}
		for _, value := range c.invalid {
			if Check(name, value) == nil {
				t.Errorf("%s takes %q", name, value)
			}
		}
	}
}

func TestEachExampleHasItsFormat(t *testing.T) {
	for _, name := range Names() {
		if example := known[name].example; Check(name, example) != nil || Check(name, json.Number(example)) != nil {
			t.Errorf("%s refuses its own example", name)
		}
	}
}
