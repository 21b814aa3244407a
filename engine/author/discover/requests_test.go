package discover

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"
)

func TestSchemaNamesTheTools(t *testing.T) {
	const tool = "properties.requests.items.properties.tools.items"
	if got := gjson.GetBytes(schemaFor([]string{"a", `b"`}), tool).Raw; got != `{"type":"string","enum":["a","b\""]}` {
		t.Error(got)
	}
	if got := gjson.GetBytes(schemaFor(make([]string, mostEnumerated+1)), tool).Raw; got != `{"type":"string"}` {
		t.Error(got)
	}
}

func TestUsableRequests(t *testing.T) {
	found := Findings{Tools: []string{"search"}, Probes: []*Probe{{Request: Request{Prompt: "old"}}}}
	got := found.usable(`Here: {"requests": [
		{"prompt": " new ", "tools": ["search"], "expected": "a price"},
		{"prompt": "new", "expected": "a repeat"},
		{"prompt": "old", "expected": "a repeat"},
		{"prompt": "invented", "tools": ["find"], "expected": "a price"},
		{"prompt": "...", "expected": "a price"},
		{"prompt": "unjudgeable", "expected": "..."}]}`)
	if fmt.Sprint(got) != "[{ new [search] a price false}]" {
		t.Error(got)
	}
}
