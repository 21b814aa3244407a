package wiretest

import (
	"fmt"
	"strings"
	"time"

	"mcpe2e/engine/result"
)

func listing(outputSchema string) string {
	return `{"tools":[{"name":"echo","inputSchema":{"type":"object"},"outputSchema":` + outputSchema + `}]}`
}

func rewrites(name string, verdict Verdict, rewrite func(*Message) string) Fault {
	return on(name, verdict, call, func(m *Message) { m.Finish(rewrite(m)) })
}

func withID(id string) func(*Message) string {
	return func(m *Message) string {
		return `{"jsonrpc":"2.0","id":` + strings.ReplaceAll(id, "ID", string(m.ID)) + `,"result":{` + hi + `}}`
	}
}

// messageFaults can occur on any transport.
func messageFaults() []Fault {
	counted := listing(`{"type":"object","properties":{"count":{"type":"integer"}},"required":["count"]}`)
	batch := func(m *Message) string { return "[" + m.Reply + "]" }
	return []Fault{
		gives("correct", passes),
		gives("oldest-revision", passes).at("2024-11-05"),
		gives("unknown-revision", breaks("1999-01-01")).at("1999-01-01"),
		gives("nameless", warns("name"), "initialize", `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}`),
		replies("refuses-initialize", breaks("no licence"), "initialize", `"error":{"code":-32603,"message":"no licence"}`),
		gives("empty-discover", passes, "server/discover", `{}`),

		rewrites("id-as-string", warns("string id"), withID(`"ID"`)),
		rewrites("id-as-float", passes, withID("ID.0")),
		rewrites("unknown-id", breaks("id"), withID("99ID")),
		rewrites("null-id", breaks("id"), withID("null")),
		rewrites("no-version", warns("jsonrpc"), func(m *Message) string { return strings.Replace(m.Reply, `"jsonrpc":"2.0",`, "", 1) }),
		rewrites("batch", passes, batch).at("2025-03-26"),
		rewrites("batch-too-late", warns("batches"), batch),
		rewrites("truncated", breaks("not valid JSON"), func(m *Message) string { return m.Reply[:len(m.Reply)-5] }),
		replies("result-and-error", breaks("both"), call, `"result":{`+hi+`},"error":{"code":1,"message":"no"}`),
		replies("null-error", warns("null"), call, `"result":{`+hi+`},"error":null`),
		replies("no-outcome", breaks("neither"), call, `"ok":true`),
		replies("two-results", breaks("twice"), call, `"result":{`+hi+`},"result":{}`),
		replies("error-as-text", breaks("went wrong"), call, `"error":"went wrong"`),
		replies("rpc-error", fails(result.KindRPCError, "bad text"), call, `"error":{"code":-32602,"message":"bad text"}`),
		on("never-answers", fails(result.KindTimeout, "echo"), call, func(m *Message) {
			if m.R != nil {
				m.Hang()
			}
		}).impatient(),
		on("pings-mid-call", passes, call, pingFirst),

		gives("null-result", breaks("null"), call, `null`),
		gives("empty-result", breaks("content"), call, `{}`),
		gives("content-as-text", breaks("content"), call, `{"content":"hi"}`),
		gives("text-as-number", breaks("text"), call, `{"content":[{"type":"text","text":7}]}`),
		gives("untyped-block", breaks("type"), call, `{"content":[{"text":"hi"}]}`),
		gives("unknown-block", warns("hologram"), call, `{"content":[{"type":"hologram"},{"type":"text","text":"hi"}]}`),
		gives("is-error-as-text", breaks("isError"), call, `{`+hi+`,"isError":"true"}`),
		gives("is-error-twice", breaks("twice"), call, `{`+hi+`,"isError":true,"isError":false}`),
		gives("is-error-misspelt", fails(result.KindToolError, "hi"), call, `{`+hi+`,"is_error":true}`),
		gives("is-error-escaped", fails(result.KindToolError, "hi"), call, `{`+hi+`,"\u0069sError":true}`),
		gives("not-a-number", breaks("NaN"), call, `{`+hi+`,"structuredContent":{"mean":NaN}}`),
		gives("latin-1", breaks("UTF-8"), call, `{`+hi+`,"note":"caf`+"\xe9"+`"}`),
		gives("too-deep", fails(result.KindTooLarge, "nested"), call, `{`+hi+`,"a":`+strings.Repeat("[", 5000)+strings.Repeat("]", 5000)+`}`),
		gives("long", passes, call, `{`+hi+`,"padding":"`+strings.Repeat("x", 300_000)+`"}`),
		gives("too-long", fails(result.KindTooLarge, "10000"), call, `{`+hi+`,"padding":"`+strings.Repeat("x", 20_000)+`"}`).limited(),

		gives("fits-schema", passes, list, counted, call, `{`+hi+`,"structuredContent":{"count":3}}`),
		gives("breaks-schema", fails(result.KindOutputSchema, "count"), list, counted, call, `{`+hi+`,"structuredContent":{"count":"three"}}`),
		gives("omits-structure", fails(result.KindOutputSchema, "structuredContent"), list, counted),
		gives("unusable-schema", fails(result.KindOutputSchema, "cannot be used"), list, listing(`{"type":7}`), call, `{`+hi+`,"structuredContent":{}}`),
		gives("tool-error", fails(result.KindToolError, "quota"), list, counted, call, `{"content":[{"type":"text","text":"quota used up"}],"isError":true}`),

		gives("one-bad-tool", warns("odd"), list, `{"tools":[{"name":"odd","inputSchema":null},`+EchoTool+`]}`),
		gives("unlisted-tool", warns("does not list"), list, `{"tools":[]}`),
		gives("empty-cursor", passes, list, `{"tools":[`+EchoTool+`],"nextCursor":""}`),
		gives("stuck-cursor", breaks("cursor"), list, `{"tools":[`+EchoTool+`],"nextCursor":"again"}`),
		on("endless-pages", fails(result.KindTooLarge, "pages"), list, func(m *Message) {
			m.Finish(m.Envelope(fmt.Sprintf(`"result":{"tools":[],"nextCursor":"%s"}`, m.ID)))
		}).limited(),
		replies("list-fails", breaks("upstream down"), list, `"error":{"code":-32603,"message":"upstream down"}`),
		replies("list-unknown", warns("no schema"), list, `"error":{"code":-32601,"message":"Method not found"}`),
	}
}

// pingFirst pings the client under the call's own id, and answers the call only once that has been answered.
func pingFirst(m *Message) {
	m.Send(m.Envelope(`"method":"ping"`))
	finish := func() {
		select {
		case answer := <-m.answers:
			if strings.Contains(answer, `"result":{}`) {
				m.Answer()
			}
		case <-time.After(time.Minute):
		}
	}
	if m.W != nil {
		finish()
	} else {
		go finish()
	}
}

func modernFaults() []Fault {
	faults := []Fault{
		gives("modern", passes),
		gives("no-result-type", warns("resultType"), call, `{`+hi+`}`),
		gives("unknown-result-type", breaks("pending"), call, `{"resultType":"pending",`+hi+`}`),
		gives("input-required", breaks("input_required"), call, `{"resultType":"input_required","requestState":"x"}`),
		gives("future-revision", breaks("2099-01-01"), "server/discover", `{"supportedVersions":["2099-01-01"],"capabilities":{}}`),
	}
	for i := range faults {
		faults[i].Revision = Modern
	}
	return faults
}
