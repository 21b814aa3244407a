package provider_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// rules collects what a provider would refuse in a request. Members, and which are required, follow
// the request types of the openai 3.76.1 and anthropic 2.25.0 Python packages.
type rules struct{ broken []string }

func (r *rules) want(holds bool, format string, args ...any) {
	if !holds {
		r.broken = append(r.broken, fmt.Sprintf(format, args...))
	}
}

func (r *rules) members(object gjson.Result, required, optional string) {
	for _, name := range strings.Fields(required) {
		r.want(object.Get(name).Type != gjson.Null, "%s is missing from %s", name, object.Raw)
	}
	for name := range object.Map() {
		r.want(slices.Contains(strings.Fields(required+" "+optional), name), "%s is unknown in %s", name, object.Raw)
	}
}

var toolName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)

func (r *rules) tool(name, schema gjson.Result) {
	r.want(toolName.MatchString(name.Str), "the tool name %q is not allowed", name.Str)
	r.want(schema.Get("type").Str == "object" && schema.Get("properties").IsObject(), "%s has no object schema", name)
}

// pendingCalls are those that must be answered before anything else is said.
type pendingCalls []string

func (p *pendingCalls) answer(r *rules, id string) {
	r.want(slices.Contains(*p, id), "the result %q answers no call", id)
	*p = slices.DeleteFunc(*p, func(other string) bool { return other == id })
}

func chatRules(r *rules, header http.Header, body gjson.Result) {
	r.want(header.Get("Authorization") == "Bearer "+key, "the key is wrong")
	r.members(body, "model messages", "tools temperature max_tokens max_completion_tokens reasoning_effort response_format seed cache_control")
	for _, tool := range body.Get("tools").Array() {
		r.members(tool, "type function", "")
		r.members(tool.Get("function"), "name", "description parameters strict")
		r.tool(tool.Get("function.name"), tool.Get("function.parameters"))
	}
	if format := body.Get("response_format"); format.Exists() {
		r.members(format.Get("json_schema"), "name", "schema strict")
	}
	var pending pendingCalls
	for _, message := range body.Get("messages").Array() {
		if message.Get("role").Str == "tool" {
			r.members(message, "role content tool_call_id", "")
			r.want(message.Get("content").Type == gjson.String, "a tool's message holds more than text")
			pending.answer(r, message.Get("tool_call_id").Str)
			continue
		}
		r.want(len(pending) == 0, "%s are unanswered", pending)
		for _, call := range message.Get("tool_calls").Array() {
			pending = append(pending, call.Get("id").Str)
		}
	}
	r.want(len(pending) == 0, "%s are unanswered", pending)
}

func geminiRules(r *rules, header http.Header, body gjson.Result) {
	chatRules(r, header, body)
	for _, first := range body.Get(`messages.#.tool_calls.0`).Array() {
		r.want(first.Get("extra_content.google.thought_signature").Str == signature, "a call lacks its thought signature")
	}
}

func responsesRules(r *rules, header http.Header, body gjson.Result) {
	r.want(header.Get("Authorization") == "Bearer "+key, "the key is wrong")
	r.members(body, "model input store", "instructions tools include temperature max_output_tokens reasoning text")
	r.want(!body.Get("store").Bool(), "the conversation would be stored")
	for _, tool := range body.Get("tools").Array() {
		r.members(tool, "type name parameters strict", "description")
		r.want(!tool.Get("strict").Bool(), "strict makes optional arguments required")
		r.tool(tool.Get("name"), tool.Get("parameters"))
	}
	if format := body.Get("text.format"); format.Exists() {
		r.members(format, "type name schema", "strict")
	}
	var pending pendingCalls
	reasoned := false
	for _, item := range body.Get("input").Array() {
		switch item.Get("type").Str {
		case "reasoning":
			reasoned = item.Get("encrypted_content").Str == signature
		case "function_call":
			r.want(reasoned, "a call comes without its reasoning")
			pending = append(pending, item.Get("call_id").Str)
		case "function_call_output":
			r.members(item, "type call_id output", "")
			pending.answer(r, item.Get("call_id").Str)
		default:
			r.members(item, "role content", "type id status phase")
		}
	}
	r.want(len(pending) == 0, "%s are unanswered", pending)
}

func messagesRules(r *rules, header http.Header, body gjson.Result) {
	r.want(header.Get("X-Api-Key") == key && header.Get("Anthropic-Version") == "2023-06-01", "the key or version is wrong")
	r.members(body, "model messages max_tokens", "system tools output_config")
	r.members(body.Get("output_config"), "", "effort format")
	for _, tool := range body.Get("tools").Array() {
		r.members(tool, "name input_schema", "description cache_control")
		r.tool(tool.Get("name"), tool.Get("input_schema"))
		r.want(!tool.Get("input_schema.anyOf").Exists(), "input_schema does not support anyOf at the top level")
	}
	var pending pendingCalls
	for _, message := range body.Get("messages").Array() {
		blocks := message.Get("content").Array()
		r.want(len(blocks) > 0, "a message is empty")
		for _, block := range message.Get(`content.#(type=="tool_result")#`).Array() {
			r.members(block, "type tool_use_id", "content is_error cache_control")
			pending.answer(r, block.Get("tool_use_id").Str)
			for _, source := range block.Get("content.#.source").Array() {
				r.members(source, "type media_type data", "")
			}
		}
		r.want(len(pending) == 0, "%s are not answered in the next message", pending)
		for _, id := range message.Get(`content.#(type=="tool_use")#.id`).Array() {
			r.want(blocks[0].Get("signature").Str == signature, "a call comes without its thinking")
			pending = append(pending, id.Str)
		}
	}
}
