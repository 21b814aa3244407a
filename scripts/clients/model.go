package main

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// model is a scripted model for an agent that is connected to every fixture, as f0, f1 and so on.
// It calls the tool get of each once, and keeps what the agent offers and answers.
type model struct {
	dialect
	mu sync.Mutex
	// getters and others hold each fixture's two tools as the agent offers them, and answers the result of the call.
	getters, others map[int]offeredTool
	answers         map[int]string
	lastNews        time.Time
	calls           int
}

type offeredTool struct{ namespace, name, definition string }

// dialect is one provider's API. An answer's id ends in the name of the tool that was called.
type dialect struct {
	read func(request gjson.Result) (tools []offeredTool, answers map[string]string)
	// write sends calls, by their ids, or else a last word.
	write func(w io.Writer, calls map[string]offeredTool)
}

var fixtureNumber = regexp.MustCompile(`_f(\d+)_*(get$)?`)

func newModel(d dialect) *model {
	return &model{dialect: d, getters: map[int]offeredTool{}, others: map[int]offeredTool{}, answers: map[int]string{}}
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	tools, answers := m.read(gjson.ParseBytes(body))
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, answer := range answers {
		if found := fixtureNumber.FindStringSubmatch(id); found != nil {
			if i, _ := strconv.Atoi(found[1]); m.answers[i] == "" {
				m.answers[i] = answer
			}
		}
	}
	calls := map[string]offeredTool{}
	call := func(tool offeredTool) {
		m.calls++
		calls[fmt.Sprintf("call%d_%s_%s", m.calls, tool.namespace, tool.name)] = tool
	}
	for _, tool := range tools {
		found := fixtureNumber.FindStringSubmatch(tool.namespace + "_" + tool.name)
		if found == nil {
			continue
		}
		if i, _ := strconv.Atoi(found[1]); found[2] == "" {
			m.others[i] = tool
		} else if _, called := m.getters[i]; !called && len(calls) < 8 { // Agents shorten the answers of a large batch.
			m.getters[i], m.lastNews = tool, time.Now()
			call(tool)
		}
	}
	// An agent may start before its slowest servers have connected, so the model keeps it busy for a while.
	if first, found := m.getters[0]; len(calls) == 0 && found && len(tools) > 0 && time.Since(m.lastNews) < *timeout {
		time.Sleep(*timeout / 2)
		call(first)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	m.write(w, calls)
}

const callArguments = `{"query":"a"}`

func sendEvent(w io.Writer, event, members string, args ...any) {
	_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", event, event, fmt.Sprintf(members, args...))
}

var anthropicAPI = dialect{
	read: func(request gjson.Result) (tools []offeredTool, answers map[string]string) {
		for _, tool := range request.Get("tools").Array() {
			tools = append(tools, offeredTool{name: tool.Get("name").Str, definition: tool.Raw})
		}
		answers = map[string]string{}
		for _, block := range request.Get(`messages.#.content|@flatten|#(type=="tool_result")#`).Array() {
			answers[block.Get("tool_use_id").Str] = block.Get("{is_error,content}").Raw
		}
		return tools, answers
	},
	write: func(w io.Writer, calls map[string]offeredTool) {
		sendEvent(w, "message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":9,"output_tokens":1}}`, time.Now().UnixNano())
		index, stop := 0, "tool_use"
		block := func(start, delta string) {
			sendEvent(w, "content_block_start", `,"index":%d,"content_block":%s`, index, start)
			sendEvent(w, "content_block_delta", `,"index":%d,"delta":%s`, index, delta)
			sendEvent(w, "content_block_stop", `,"index":%d`, index)
			index++
		}
		for id, tool := range calls {
			block(fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, id, tool.name), `{"type":"input_json_delta","partial_json":`+quote(callArguments)+`}`)
		}
		if len(calls) == 0 {
			block(`{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`)
			stop = "end_turn"
		}
		sendEvent(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":1}`, stop)
		sendEvent(w, "message_stop", "")
	},
}

var openAIAPI = dialect{
	read: func(request gjson.Result) (tools []offeredTool, answers map[string]string) {
		for _, namespace := range request.Get(`tools.#(type=="namespace")#`).Array() {
			for _, tool := range namespace.Get("tools").Array() {
				tools = append(tools, offeredTool{namespace.Get("name").Str, tool.Get("name").Str, tool.Raw})
			}
		}
		answers = map[string]string{}
		for _, item := range request.Get(`input.#(type=="function_call_output")#`).Array() {
			answers[item.Get("call_id").Str] = item.Get("output").Raw
		}
		return tools, answers
	},
	write: func(w io.Writer, calls map[string]offeredTool) {
		sendEvent(w, "response.created", `,"response":{"id":"resp"}`)
		for id, tool := range calls {
			sendEvent(w, "response.output_item.done", `,"item":{"type":"function_call","call_id":%q,"namespace":%q,"name":%q,"arguments":%q}`, id, tool.namespace, tool.name, callArguments)
		}
		if len(calls) == 0 {
			sendEvent(w, "response.output_item.done", `,"item":{"type":"message","id":"msg","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`)
		}
		sendEvent(w, "response.completed", `,"response":{"id":"resp","usage":{"input_tokens":9,"output_tokens":1,"total_tokens":10}}`)
	},
}

var geminiAPI = dialect{
	read: func(request gjson.Result) (tools []offeredTool, answers map[string]string) {
		for _, tool := range request.Get("tools.0.functionDeclarations").Array() {
			tools = append(tools, offeredTool{name: tool.Get("name").Str, definition: tool.Raw})
		}
		answers = map[string]string{}
		for _, answer := range request.Get("contents.#.parts.#.functionResponse|@flatten").Array() {
			answers[answer.Get("name").Str] = answer.Get("response").Raw
		}
		return tools, answers
	},
	write: func(w io.Writer, calls map[string]offeredTool) {
		var parts []string
		for id, tool := range calls {
			parts = append(parts, fmt.Sprintf(`{"functionCall":{"id":%q,"name":%q,"args":%s}}`, id, tool.name, callArguments))
		}
		if len(calls) == 0 {
			parts = []string{`{"text":"Done."}`}
		}
		_, _ = fmt.Fprintf(w, `data: {"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
			`"usageMetadata":{"promptTokenCount":9,"candidatesTokenCount":1,"totalTokenCount":10}}`+"\n\n", strings.Join(parts, ","))
	},
}
