package mutation

import (
	"slices"
	"testing"

	"mcpe2e/engine/mcp/wire"
)

func TestSpliceKeepsAllOtherBytes(t *testing.T) {
	const document = ` { "a": [1, 2,  3], "b.c": {"d": "x"} } `
	for _, c := range []struct {
		path       []step
		with, want string
	}{
		{[]step{member("a"), item(1)}, "9", ` { "a": [1, 9,  3], "b.c": {"d": "x"} } `},
		{[]step{member("a"), item(2)}, "", ` { "a": [1, 2], "b.c": {"d": "x"} } `},
		{[]step{member("a")}, "", ` { "b.c": {"d": "x"} } `},
		{[]step{member("b.c"), member("d")}, "", ` { "a": [1, 2,  3], "b.c": {} }`},
	} {
		if got := splice(document, c.path, c.with); got != c.want {
			t.Errorf("%v with %q: got %q, want %q", c.path, c.with, got, c.want)
		}
	}
}

func TestChangedResults(t *testing.T) {
	for name, c := range map[string]struct {
		result, schema string
		want           []string
	}{
		"plain text": {
			result: `{"content":[{"type":"text","text":"Az 9"}]}`,
			want:   []string{`t.text wrong {"content":[{"type":"text","text":"Ba 0"}]}`},
		},
		"JSON in text, without its ids and times": {
			result: `{"content":[{"type":"text","text":"{\"userId\":1,\"on\":true,\"when\":\"2026-01-02T03:04:05Z\"}"}]}`,
			want: []string{
				`t.on missing {"content":[{"type":"text","text":"{\"userId\":1,\"when\":\"2026-01-02T03:04:05Z\"}"}]}`,
				`t.on wrong {"content":[{"type":"text","text":"{\"userId\":1,\"on\":false,\"when\":\"2026-01-02T03:04:05Z\"}"}]}`,
			},
		},
		"another value of an enum, in both copies": {
			result: `{"content":[{"type":"text","text":"paid"}],"structuredContent":{"result":"paid"}}`,
			schema: `{"required":["result"],"properties":{"result":{"enum":["paid","open"]}}}`,
			want:   []string{`t.result wrong {"content":[{"type":"text","text":"open"}],"structuredContent":{"result":"open"}}`},
		},
		"a list with a block for each item": {
			result: `{"content":[{"type":"text","text":"20"}],"structuredContent":{"result":[20]}}`,
			schema: `{"required":["result"],"properties":{"result":{"items":{"maximum":21}}}}`,
			want: []string{
				`t.result empty {"content":[],"structuredContent":{"result":[]}}`,
				`t.result[*] too high {"content":[{"type":"text","text":"21"}],"structuredContent":{"result":[21]}}`,
				`t.result[*] too low {"content":[{"type":"text","text":"18"}],"structuredContent":{"result":[18]}}`,
			},
		},
	} {
		answer := &Answer{Method: "tools/call", Name: "t", Reply: wire.Reply{Result: []byte(c.result)}}
		if c.schema != "" {
			answer.OutputSchema = []byte(c.schema)
		}
		changes, _, _ := New(nil).changesOf([]*entry{{answer: answer}}, "run-id")
		var got []string
		for _, change := range changes {
			if reply, fits := change.apply(); fits {
				got = append(got, change.field+" "+change.kind+" "+string(reply.Result))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}
