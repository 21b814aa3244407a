package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

// chat speaks Chat Completions through langchaingo.
type chat struct{ *endpoint }

func (c chat) Complete(ctx context.Context, request agent.Request) (agent.Reply, error) {
	shim := &chatShim{endpoint: c.endpoint, request: request}
	// The shim addresses and signs the request. These keep langchaingo from reading the environment for that.
	llm, err := openai.New(openai.WithHTTPClient(shim), openai.WithModel(c.model), openai.WithToken("unused"), openai.WithBaseURL("http://unused.invalid"))
	if err != nil {
		return agent.Reply{}, c.failf("%v", err)
	}
	response, err := llm.GenerateContent(ctx, chatMessages(request), c.options(request)...)
	choice := shim.reply.Get("choices.0")
	switch {
	case shim.err != nil:
		return agent.Reply{}, shim.err
	case shim.reply.Exists() && (err != nil || !choice.Get("message").IsObject()):
		return agent.Reply{}, c.unreadable(shim.reply)
	case err != nil:
		return agent.Reply{}, c.failf("%v", err)
	}
	message, usage := choice.Get("message"), shim.reply.Get("usage")
	reply := replyOf(message, result.Tokens{Input: usage.Get("prompt_tokens").Int(), Cached: usage.Get("prompt_tokens_details.cached_tokens").Int()})
	reply.Text, reply.Thinking = response.Choices[0].Content, cmp.Or(message.Get("reasoning_content").Str, message.Get("reasoning").Str)
	// Gemini counts thinking in the total alone.
	reply.Usage.Output = max(usage.Get("completion_tokens").Int(), usage.Get("total_tokens").Int()-reply.Usage.Input)
	for _, call := range message.Get("tool_calls").Array() {
		reply.Calls = append(reply.Calls, agent.ToolUse{ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: call.Get("function.arguments").String()})
	}
	c.warnIfTruncated(request, reply.Usage)
	switch stop, refusal := response.Choices[0].StopReason, message.Get("refusal").Str; {
	case stop == "length":
		return reply, c.cutOff()
	case refusal != "" || strings.HasPrefix(stop, "content_filter"):
		return reply, c.refused(cmp.Or(refusal, stop))
	}
	return reply, nil
}

func (c chat) options(request agent.Request) []llms.CallOption {
	var tools []llms.Tool
	for _, tool := range request.Tools {
		tools = append(tools, llms.Tool{Type: "function", Function: &llms.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema}})
	}
	options := []llms.CallOption{llms.WithTools(tools), llms.WithMaxTokens(c.MaxOutputTokens)}
	if c.provider != "openai" {
		options = append(options, openai.WithLegacyMaxTokensField())
	}
	return options
}

func chatMessages(request agent.Request) (all []llms.MessageContent) {
	if request.System != "" {
		all = append(all, llms.TextParts(llms.ChatMessageTypeSystem, request.System))
	}
	for _, message := range request.Messages {
		if message.Role == result.RoleAssistant {
			all = append(all, llms.TextParts(llms.ChatMessageTypeAI, message.Text))
			continue
		}
		// A tool's message holds text alone, so images follow the last of them.
		var parts []llms.ContentPart
		for _, told := range message.Results {
			response := llms.ToolCallResponse{ToolCallID: told.ID, Name: told.Name, Content: markedText(told)}
			all = append(all, llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{response}})
			for _, image := range told.Images {
				parts = append(parts, llms.TextPart("An image from the result of "+told.Name+":"), llms.ImageURLPart(dataURL(image)))
			}
		}
		if message.Results == nil {
			parts = append(parts, llms.TextPart(message.Text))
		}
		if parts != nil {
			all = append(all, llms.MessageContent{Role: llms.ChatMessageTypeHuman, Parts: parts})
		}
	}
	return all
}

// markedText gives a result's text for an API that has no flag for errors.
func markedText(told agent.ToolResult) string {
	if told.IsError {
		return "Error: " + told.Text
	}
	return cmp.Or(told.Text, "(no output)")
}

func dataURL(image agent.Image) string { return "data:" + image.MIMEType + ";base64," + image.Data }

// warnIfTruncated notices that Ollama has dropped, as it does silently, what its context cannot hold.
func (c chat) warnIfTruncated(request agent.Request, usage result.Tokens) {
	const mostBytesPerToken = 8
	size := len(request.System)
	for _, tool := range request.Tools {
		size += len(tool.Description) + len(tool.InputSchema)
	}
	for _, message := range request.Messages {
		size += len(message.Text)
		for _, told := range message.Results {
			size += len(told.Text)
		}
	}
	if c.provider == "ollama" && usage.Input > 0 && int64(size) > usage.Input*mostBytesPerToken {
		c.host.Warn(result.Warnf(result.WarnConfig, "%s seems to have read only part of the conversation; raise OLLAMA_CONTEXT_LENGTH", c.Name))
	}
}

// chatShim is langchaingo's HTTP client for one request. It mends what that gets wrong: a temperature
// that nobody set, replies sent back without their signatures, no retries, and errors as bare text.
type chatShim struct {
	*endpoint
	request agent.Request
	reply   gjson.Result
	err     error
}

type jsonSchemaFormat struct {
	Type   string          `json:"type,omitempty"`
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

func (s *chatShim) Do(sent *http.Request) (*http.Response, error) {
	content, err := io.ReadAll(sent.Body)
	if err != nil {
		return nil, err
	}
	body := map[string]any{}
	for name, value := range gjson.ParseBytes(content).Map() {
		body[name] = json.RawMessage(value.Raw)
	}
	body["messages"] = s.withRawReplies(gjson.GetBytes(content, "messages").Array())
	if delete(body, "temperature"); s.Temperature != nil {
		body["temperature"] = s.Temperature
	}
	if s.Effort != "" {
		body["reasoning_effort"] = s.Effort
	}
	if s.request.Schema != nil {
		body["response_format"] = map[string]any{"type": "json_schema", "json_schema": jsonSchemaFormat{Name: "reply", Strict: true, Schema: s.request.Schema}}
	}
	if s.reply, s.err = s.post(sent.Context(), "chat/completions", body); s.err != nil {
		return nil, s.err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(s.reply.Raw))}, nil
}

func (s *chatShim) withRawReplies(messages []gjson.Result) (mended []json.RawMessage) {
	var replies []json.RawMessage
	for _, message := range s.request.Messages {
		if message.Role == result.RoleAssistant {
			replies = append(replies, message.Raw)
		}
	}
	for _, message := range messages {
		raw := json.RawMessage(message.Raw)
		if message.Get("role").Str == "assistant" {
			if replies[0] != nil {
				raw = replies[0]
			}
			replies = replies[1:]
		}
		mended = append(mended, raw)
	}
	return mended
}
