package replytypes

import (
	"fmt"
	"strings"
	"testing"
)

func TestProblems(t *testing.T) {
	const tool = `{"tools":[{"name":"t","inputSchema":{"type":"object"}%s}]}`
	for _, c := range []struct{ revision, method, result, want string }{
		{november2025, "tools/list", fmt.Sprintf(tool, `,"x-extra":null,"annotations":{"readOnlyHint":true}`), ""},
		{november2025, "tools/list", `{"tools":[],"nextCursor":null}`, "null_optional tools/nextCursor: nextCursor in the result of tools/list is null"},
		{november2025, "tools/list", fmt.Sprintf(tool, `,"annotations":{"title":null}`), `null_optional tools/tools/annotations/title: tools["t"].annotations.title in the result of tools/list is null`},
		{november2025, "tools/list", fmt.Sprintf(tool, `,"annotations":{"readOnlyHint":"true"}`), `convertible_type tools/tools/annotations/readOnlyHint: tools["t"].annotations.readOnlyHint in the result of tools/list is "true", not a boolean`},
		{november2025, "tools/list", `{"tools":[7]}`, "wrong_type tools/tools: tools[0] in the result of tools/list is 7, not an object"},
		{november2025, "prompts/list", `{"prompts":null}`, "null_required prompts/prompts: prompts in the result of prompts/list is null, not an array"},
		{"2024-11-05", "tools/list", fmt.Sprintf(tool, `,"title":null`), `allowed null_optional tools/tools/title: tools["t"].title in the result of tools/list is null`},
		{november2025, "tools/call", `{"content":[{"type":"image","data":"aGk"}]}`, "missing_member call/content/image/mimeType: content[0].mimeType in the result of tools/call is missing"},
		{november2025, "tools/call", `{"content":[{"type":"image","mimeType":"a/b","data":"data:a"}]}`, `wrong_value call/content/image/data: content[0].data in the result of tools/call is "data:a", not base64`},
		{november2025, "tools/call", `{"content":[],"structuredContent":[1]}`, "wrong_type call/structuredContent: structuredContent in the result of tools/call is [1], not an object"},
		{modern, "tools/call", `{"resultType":"complete","content":[],"structuredContent":[1]}`, ""},
		{modern, "tools/call", `{"content":[]}`, "missing_member call/resultType: resultType in the result of tools/call is missing"},
		{november2025, "resources/read", `{"contents":[{"uri":"a:b"}]}`, "missing_member read/contents/text: contents[0].text in the result of resources/read is missing, and so is blob"},
		{november2025, "resources/list", `{"resources":[{"uri":"a:b","name":"r","size":1.0,"annotations":{"lastModified":"today"}}]}`,
			`allowed wrong_value resources/resources/annotations/lastModified: resources["r"].annotations.lastModified in the result of resources/list is "today", not a time such as 2026-03-02T09:15:00Z`},
		{november2025, "made/up", `7`, ""},
	} {
		var got []string
		for _, p := range Check(c.revision, c.method, []byte(c.result)) {
			got = append(got, fmt.Sprintf("%s%s %s: %s", map[bool]string{true: "allowed "}[p.Allowed], p.Kind, p.Member, p.Message))
		}
		if strings.Join(got, "\n") != c.want {
			t.Errorf("%s in %s:\n got %q\nwant %q", c.result, c.revision, got, c.want)
		}
	}
}
