package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/oauth/oauthtest"
)

// fixture is a server with at most one fault.
type fixture struct {
	name string
	// transport is "stdio" or "sse", or empty for Streamable HTTP.
	transport string
	// revision is the one that it speaks, by default 2025-11-25. A dual server speaks that too, and has its edits only there.
	revision string
	dual     bool
	edits    []edit
	quirk    quirk
	// authorization, unless empty, puts the server behind OAuth.
	authorization oauthtest.Flaw
	// allBlocks puts every common type of block in the tool's answer.
	allBlocks bool
	// isMutation is set for those that -all adds.
	isMutation bool
	// marker is the part of the second tool's definition that a provider refuses. An agent may rewrite it.
	marker string
}

func (f *fixture) speaks(revision string) bool { return cmp.Or(f.revision, legacy) == revision }

// quirk is a fault, or an unusual way, of a server's behaviour.
type quirk string

const (
	answersNotifications quirk = "answers notifications"
	banner               quirk = "prints a banner"
	brokenByCancellation quirk = "is broken by a cancellation"
	crashes              quirk = "answers bad arguments with a stack trace"
	discoverGets500      quirk = "answers server/discover with 500"
	endedSessionGets400  quirk = "answers an ended session with 400"
	exitsOnDiscover      quirk = "exits on server/discover"
	exitsOnGarbage       quirk = "exits on what is not JSON"
	extraMember          quirk = "adds a member to its replies"
	getGets400           quirk = "answers GET with 400"
	getGets404           quirk = "answers GET with 404"
	getGets500           quirk = "answers GET with 500"
	ignoresDiscover      quirk = "ignores server/discover"
	ignoresHeaders       quirk = "ignores headers"
	ignoresIDZero        quirk = "takes a request with the id 0 for a notification"
	namesEvents          quirk = "gives its events another name"
	needsCookie          quirk = "loses a session without its cookie"
	needsNoMetadata      quirk = "needs no metadata"
	noPing               quirk = "does not know ping"
	noSessionGets500     quirk = "answers a request outside a session with 500"
	notificationsGet200  quirk = "answers notifications with 200"
	notificationsGet204  quirk = "answers notifications with 204"
	noVersion            quirk = "leaves out jsonrpc"
	nullError            quirk = "sends a null error beside each result"
	numericIDs           quirk = "turns ids into numbers"
	plainRefusal         quirk = "refuses an unknown method in plain text"
	plainText            quirk = "calls its JSON plain text"
	polls                quirk = "closes its streams for polling"
	runsAnyTool          quirk = "runs any tool"
	spaceInSession       quirk = "has a space in its session ids"
	streams              quirk = "answers with event streams"
	stringIDs            quirk = "turns ids into strings"
	takesAnyArguments    quirk = "takes any arguments"
	takesAnyOrigin       quirk = "takes any origin"
	takesAnyRevision     quirk = "takes any revision"
	unfinishedEvents     quirk = "leaves out the blank line after an event"
	wrongErrorCodes      quirk = "has the wrong error codes"
)

func edited(name string, edits ...edit) *fixture { return &fixture{name: name, edits: edits} }

func (f *fixture) in(revision string) *fixture {
	f.name, f.revision = f.name+" in "+revision, revision
	return f
}

func namedFixtures() []*fixture {
	return slices.Concat(behaviours(), protectedFixtures(), typeFaults(), definitionFaults(), answerFaults())
}

func behaviours() []*fixture {
	all := []*fixture{
		{name: "correct"}, {name: "correct over stdio", transport: "stdio"}, {name: "correct over HTTP+SSE", transport: "sse"},
		{name: "correct with every block", allBlocks: true}, {name: "correct in both eras", revision: modern, dual: true},
		edited("correct").in(modern), edited("correct").in("2025-06-18"), edited("correct").in("2024-11-05"),
	}
	for _, q := range []quirk{
		brokenByCancellation, crashes, endedSessionGets400, extraMember, namesEvents, unfinishedEvents, numericIDs,
		ignoresIDZero, discoverGets500, getGets400, getGets404, getGets500, ignoresHeaders, needsCookie, noPing, noSessionGets500, noVersion,
		notificationsGet200, notificationsGet204, nullError, plainRefusal, plainText, polls, runsAnyTool, spaceInSession, streams, stringIDs,
		takesAnyArguments, takesAnyOrigin, takesAnyRevision, wrongErrorCodes,
	} {
		all = append(all, &fixture{name: string(q), quirk: q})
	}
	for _, q := range []quirk{answersNotifications, banner, exitsOnDiscover, exitsOnGarbage, ignoresDiscover, noVersion, nullError, extraMember, stringIDs} {
		all = append(all, &fixture{name: string(q) + " over stdio", transport: "stdio", quirk: q})
	}
	for _, q := range []quirk{ignoresHeaders, needsNoMetadata, takesAnyRevision, wrongErrorCodes} {
		all = append(all, (&fixture{name: string(q), quirk: q}).in(modern))
	}
	return all
}

func typeFaults() []*fixture {
	nullCursor := edit{"tools/list", "nextCursor", "null"}
	return []*fixture{
		edited("null nextCursor", nullCursor), edited("null nextCursor", nullCursor).in(modern),
		{name: "null nextCursor in the legacy era only", revision: modern, dual: true, edits: []edit{nullCursor}},
		{name: "null description in the legacy era only", revision: modern, dual: true, edits: []edit{{"tools/list", "tools 1 description", "null"}}},
		{name: "null isError in the legacy era only", revision: modern, dual: true, edits: []edit{{"tools/call", "isError", "null"}}},
		edited("null annotations", edit{"tools/list", "tools 1 annotations", "null"}),
		edited("null readOnlyHint", edit{"tools/list", "tools 1 annotations readOnlyHint", "null"}),
		edited("null description", edit{"tools/list", "tools 1 description", "null"}),
		edited("null outputSchema", edit{"tools/list", "tools 1 outputSchema", "null"}),
		edited("null title", edit{"tools/list", "tools 1 title", "null"}).in("2024-11-05"),
		edited("null instructions", edit{"initialize", "instructions", "null"}),
		edited("null experimental", edit{"initialize", "capabilities experimental", "null"}),
		edited("null isError", edit{"tools/call", "isError", "null"}),
		edited("null structuredContent", edit{"tools/call", "structuredContent", "null"}),
		edited("null prompt arguments", edit{"prompts/list", "prompts 0 arguments", "null"}),
		edited("null list of prompts", edit{"prompts/list", "prompts", "null"}),
		edited("quoted readOnlyHint", edit{"tools/list", "tools 1 annotations readOnlyHint", `"true"`}),
		edited("numeric description", edit{"tools/list", "tools 1 description", "7"}),
		edited("numeric version", edit{"initialize", "serverInfo version", "1"}),
		edited("no version", edit{"initialize", "serverInfo version", ""}),
		edited("capability that is true", edit{"initialize", "capabilities tools", "true"}),
		edited("no inputSchema", edit{"tools/list", "tools 1 inputSchema", ""}),
		edited("inputSchema with no type", edit{"tools/list", "tools 1 inputSchema", "{}"}),
		edited("outputSchema of a list", edit{"tools/list", "tools 1 outputSchema", `{"type":"array","items":{}}`}),
		edited("property that is true", edit{"tools/list", "tools 1 inputSchema properties a", "true"}),
		edited("unknown taskSupport", edit{"tools/list", "tools 1 execution taskSupport", `"maybe"`}),
		edited("unknown icon theme", edit{"tools/list", "tools 1 icons 0 theme", `"blue"`}),
		edited("priority above 1", edit{"resources/list", "resources 0 annotations priority", "5"}),
		edited("unknown audience", edit{"resources/list", "resources 0 annotations audience", `["system"]`}),
		edited("lastModified with no zone", edit{"resources/list", "resources 0 annotations lastModified", `"2026-03-02T09:15:00"`}),
		edited("resource with a path for a URI", edit{"resources/list", "resources 0 uri", `"my file"`}),
		edited("unknown type of block", edit{"tools/call", "content", `[{"type":"json","json":{}},{"type":"text","text":` + quote(answer) + `}]`}),
		edited("image that is a data URL", edit{"tools/call", "content", `[{"type":"image","mimeType":"image/png","data":"data:image/png;base64,` + pixel + `"},{"type":"text","text":` + quote(answer) + `}]`}),
		edited("structuredContent that is a list", edit{"tools/call", "structuredContent", "[3]"}),
		edited("declared prompts that cannot be listed", edit{"prompts/list", "", ""}),
		edited("undeclared prompts", edit{"initialize", "capabilities prompts", ""}),
		edited("no ttlMs", edit{"tools/list", "ttlMs", ""}).in(modern),
		edited("no resultType", edit{"tools/list", "resultType", ""}).in(modern),
	}
}

func definitionFaults() []*fixture {
	input := func(name, marker, members string) *fixture {
		return &fixture{name: name, marker: marker, edits: []edit{{"tools/list", "tools 1 inputSchema", `{"type":"object"` + members + `}`}}}
	}
	argument := func(name, marker, schema string) *fixture {
		return input(name, marker, `,"properties":{"a":{"description":"A.",`+schema+`}}`)
	}
	output := func(name, schema string) *fixture {
		return edited(name, edit{"tools/list", "tools 0 outputSchema", `{"type":"object","properties":{"total":` + schema + `}}`})
	}
	named := func(name, tool string) *fixture {
		return &fixture{name: name, marker: `"` + tool + `"`, edits: []edit{{"tools/list", "tools 1 name", quote(tool)}}}
	}
	var many []string
	for i := range 127 {
		many = append(many, fmt.Sprintf(`{"name":"t%d","description":"Does.","inputSchema":{"type":"object","properties":{}}}`, i))
	}
	const word, tuple = `{"type":"string","description":"A word."}`, `"type":"array","items":[{"type":"number"},{"type":"string"}]`
	return []*fixture{
		input("argument named $filter", `"$filter"`, `,"properties":{"$filter":`+word+`}`),
		input("argument named ids[]", `"ids[]"`, `,"properties":{"ids[]":`+word+`}`),
		input("anyOf at the root", `"anyOf"`, `,"properties":{"a":`+word+`},"anyOf":[{"required":["a"]},{"required":["b"]}]`),
		input("not at the root", `"not"`, `,"properties":{"a":`+word+`},"not":{"required":["b"]}`),
		input("enum at the root", `"enum"`, `,"properties":{"a":`+word+`},"enum":[{"a":"x"}]`),
		input("no properties", `{"type":"object"}`, ""),
		argument("array with no items", `"description":"A.","type":"array"}`, `"type":"array"`),
		argument("tuple items", `"items":[`, tuple), argument("tuple items", `"items":[`, tuple).in("2025-06-18"),
		argument("input $ref that does not resolve", "#/$defs/gone", `"$ref":"#/$defs/gone"`),
		argument("input $ref to another document", "example.invalid", `"$ref":"https://example.invalid/a.json"`),
		argument("input of an unknown type", `"text"`, `"type":"text"`),
		argument("input with a boolean required", `"required":true`, `"type":"string","required":true`),
		output("output $ref that does not resolve", `{"$ref":"#/$defs/gone"}`),
		output("output $ref to another document", `{"$ref":"https://example.invalid/a.json"}`),
		output("output of an unknown type", `{"type":"text"}`),
		output("output with tuple items", `{"items":[{"type":"number"}]}`),
		named("tool name with a dot", "other.tool"), named("tool name with a space", "other tool"), named("tool name that starts with a digit", "1other"),
		named("tool name of 100 letters", "other"+strings.Repeat("x", 95)),
		{name: "129 tools", marker: `"name"`, edits: []edit{{"tools/list", "tools", strings.TrimSuffix(strings.TrimPrefix(tools, `"tools":`), "]") + "," + strings.Join(many, ",") + "]"}}},
		named("tool name of 130 letters", "other"+strings.Repeat("x", 125)),
		edited("tool with no description", edit{"tools/list", "tools 1 description", ""}),
	}
}

func answerFaults() []*fixture {
	text := func(text string) edit {
		return edit{"tools/call", "content", `[{"type":"text","text":` + quote(text) + `}]`}
	}
	promising := func(name, schema, value string) *fixture {
		data := `{"value":` + value + `,"note":"` + answerEnd + `"}`
		return edited(name, edit{"tools/list", "tools 0 outputSchema", `{"type":"object","properties":{"value":` + schema + `}}`}, edit{"tools/call", "structuredContent", data}, text(data))
	}
	const localTime = `"2026-03-02T09:15:00.120000"`
	draft07 := promising("date-time with no zone, in draft-07", `{"type":"string","format":"date-time"}`, localTime)
	draft07.edits = append(draft07.edits, edit{"tools/list", "tools 0 outputSchema $schema", `"http://json-schema.org/draft-07/schema#"`})
	unkept := promising("output schema with no structuredContent", `{}`, "1")
	unkept.edits = append(unkept.edits, edit{"tools/call", "structuredContent", ""})
	noData := edit{"tools/call", "structuredContent", ""}
	all := []*fixture{
		draft07, unkept,
		promising("date-time with no zone", `{"format":"date-time"}`, localTime).in(modern),
		promising("output that breaks its schema", `{"type":"string"}`, "null"),
		promising("output that breaks its schema", `{"type":"string"}`, "null").in(modern),
		promising("output that fits tuple items", `{"type":"array","items":[{"type":"number"}]}`, "[1]").in("2025-06-18"),
		edited("answer of 60,000 tokens", text(strings.Repeat("some words here ", 15_000)+answerEnd), noData),
		edited("answer of 11,000 tokens", text(strings.Repeat("some words here ", 2_750)+answerEnd), noData),
		edited("answer of 1,000 tokens", text(strings.Repeat("some words here ", 250)+answerEnd), noData),
		edited("structuredContent with no text", edit{"tools/call", "content", "[]"}),
		edited("structuredContent with no content", edit{"tools/call", "content", ""}),
		edited("structuredContent with other text", text(`{"total":4,"note":"`+answerEnd+`"}`)),
	}
	for _, c := range [][2]string{
		{"date-time", localTime}, {"date-time", `"2026-03-02T09:15:00+01:00"`}, {"date-time", `"2026-03-02 09:15:00+0100"`},
		{"date", `"2026-02-30"`}, {"time", `"09:15:00"`}, {"duration", `"PT0.5S"`}, {"duration", `"P1DT2S"`},
		{"email", `"ada@localhost"`}, {"uri", `""`}, {"uri", `"https://example.com/a b"`}, {"uri", `"urn:a:b"`},
		{"uuid", `"123e4567e89b12d3a456426614174000"`}, {"ipv4", `"192.0.2"`}, {"int32", "2147483648"}, {"iri", `"not one"`}, {"path", `"/a"`},
	} {
		all = append(all, promising(fmt.Sprintf("format %s with %s", c[0], c[1]), `{"format":"`+c[0]+`"}`, c[1]))
	}
	return all
}
