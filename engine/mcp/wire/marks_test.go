package wire

import (
	"strings"
	"testing"
)

func TestMarkedArgumentsBecomeHeaders(t *testing.T) {
	marks, err := findMarks([]byte(`{"properties":{
		"a":{"type":"string","x-mcp-header":"A"}, "n":{"type":"integer","x-mcp-header":"N"}, "gone":{"type":"string","x-mcp-header":"G"},
		"x-mcp-header":{"type":"string"}, "o":{"properties":{"b":{"type":"boolean","x-mcp-header":"B"}}}}}`))
	got := (&listedTool{marks: marks}).headersFor([]byte(`{"a":"é","n":1e3,"gone":null,"o":{"b":false}}`))
	if want := "Mcp-Param-A: =?base64?w6k=?=\r\nMcp-Param-N: 1000\r\nMcp-Param-B: false\r\n"; string(got) != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestInvalidMarks(t *testing.T) {
	const marked = `{"type":"string","x-mcp-header":"A"}`
	for properties, mention := range map[string]string{
		`"a":{"type":"string","x-mcp-header":""}`:                     "header name",
		`"a":{"type":"string","x-mcp-header":"A: b"}`:                 "header name",
		`"a":{"type":"number","x-mcp-header":"A"}`:                    "integer",
		`"a":{"items":` + marked + `}`:                                "alone",
		`"a":{"anyOf":[{"properties":{"b":` + marked + `}}]}`:         "alone",
		`"a":` + marked + `,"b":{"type":"string","x-mcp-header":"a"}`: "twice",
	} {
		if _, err := findMarks([]byte(`{"properties":{` + properties + `}}`)); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%s: got %v, want %q", properties, err, mention)
		}
	}
}
