package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// Every reply is charged 90 tokens of input and 10 of output.

func quoted(text string) []byte {
	encoded, _ := json.Marshal(text)
	return encoded
}

func send(w io.Writer, event, members string) {
	_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", event, event, members)
}

func readMessages(body gjson.Result) (r request) {
	for _, name := range body.Get("tools.#.name").Array() {
		r.tools = append(r.tools, tool{name: name.Str})
	}
	for _, content := range body.Get(`messages.#(role=="user")#.content`).Array() {
		for _, block := range content.Array() {
			if r.hear(block.Str + block.Get("text").Str); block.Get("type").Str == "tool_result" {
				r.result = block.Get("content").String()
			}
		}
	}
	return r
}

func writeMessages(w io.Writer, r reply) {
	block, delta, stop := `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, quoted(r.text)), "end_turn"
	if r.arguments != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, rand.Text(), r.tool.name)
		delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, quoted(r.arguments)), "tool_use"
	}
	send(w, "message_start", fmt.Sprintf(`,"message":{"id":"msg_%s","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":90,"output_tokens":1}}`, rand.Text()))
	send(w, "content_block_start", `,"index":0,"content_block":`+block)
	send(w, "content_block_delta", `,"index":0,"delta":`+delta)
	send(w, "content_block_stop", `,"index":0`)
	send(w, "message_delta", `,"delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":10}`)
	send(w, "message_stop", "")
}

func readResponses(body gjson.Result) (r request) {
	for _, offered := range body.Get("tools").Array() {
		if offered.Get("type").Str != "namespace" {
			r.tools = append(r.tools, tool{name: offered.Get("[name,type].0").Str})
		}
		for _, name := range offered.Get("tools.#.name").Array() {
			r.tools = append(r.tools, tool{offered.Get("name").Str, name.Str})
		}
	}
	for _, item := range body.Get("input").Array() {
		r.callsByScript = r.callsByScript || item.Get(`tools.#(name=="functions").tools.#(name=="exec")`).Exists()
		if item.Get("role").Str == "user" {
			r.hear(item.Get("content.0.text").Str)
		}
		if strings.HasSuffix(item.Get("type").Str, "call_output") {
			r.result = item.Get("output").String()
		}
	}
	return r
}

func writeResponses(w io.Writer, r reply) {
	id := rand.Text()
	item := fmt.Sprintf(`{"type":"message","id":"msg_%s","role":"assistant","content":[{"type":"output_text","text":%s}]}`, id, quoted(r.text))
	if r.script != "" {
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%s","name":"exec","input":%s}`, id, quoted(r.script))
	} else if r.arguments != "" {
		namespace := ""
		if r.tool.namespace != "" {
			namespace = fmt.Sprintf(`"namespace":%q,`, r.tool.namespace)
		}
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%s",%s"name":%q,"arguments":%s}`, id, namespace, r.tool.name, quoted(r.arguments))
	}
	send(w, "response.created", `,"response":{"id":"resp_`+id+`"}`)
	send(w, "response.output_item.done", `,"item":`+item)
	send(w, "response.completed", `,"response":{"id":"resp_`+id+`","usage":{"input_tokens":90,"output_tokens":10,"total_tokens":100}}`)
}

func readGemini(body gjson.Result) (r request) {
	for _, name := range body.Get("tools.0.functionDeclarations.#.name").Array() {
		r.tools = append(r.tools, tool{name: name.Str})
	}
	for _, part := range body.Get(`contents.#(role=="user")#.parts|@flatten`).Array() {
		if r.hear(part.Get("text").Str); part.Get("functionResponse").Exists() {
			r.result = part.Get("functionResponse.response").Raw
		}
	}
	return r
}

func writeGemini(w io.Writer, r reply) {
	part := fmt.Sprintf(`{"text":%s}`, quoted(r.text))
	if r.arguments != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, r.tool.name, r.arguments)
	}
	_, _ = fmt.Fprintf(w, `data: {"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":90,"candidatesTokenCount":10,"totalTokenCount":100}}`+"\n\n", part)
}
