package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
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
	// The reply is read below, since langchaingo refuses some that are valid and drops parts of others.
	_, err = llm.GenerateContent(ctx, chatMessages(request), c.options(request)...)
	choice := shim.reply.Get("choices.0")
	switch {
	case shim.err != nil:
		return agent.Reply{}, c.withAPIHint(result.AsFailure(shim.err, result.KindModel))
	case !shim.reply.Exists():
		return agent.Reply{}, c.failf("%v", err)
	case !choice.Get("message").IsObject() && !choice.Get("error").IsObject() && choice.Get("finish_reason").Str == "":
		return agent.Reply{}, c.unreadable(shim.reply)
	}
	message, usage := choice.Get("message"), shim.reply.Get("usage")
	reply := replyOf(message, result.Tokens{
		Input: usage.Get("prompt_tokens").Int(), Cached: usage.Get("prompt_tokens_details.cached_tokens").Int(),
		CacheWritten: usage.Get("prompt_tokens_details.cache_write_tokens").Int(),
	})
	reply.Text, reply.Thinking = chatContent(message)
	// Gemini counts thinking in the total alone.
	reply.Usage.Output = max(usage.Get("completion_tokens").Int(), usage.Get("total_tokens").Int()-reply.Usage.Input)
	for _, call := range message.Get("tool_calls").Array() {
		reply.Calls = append(reply.Calls, agent.ToolUse{ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: call.Get("function.arguments").String()})
	}
	c.warnIfTruncated(request, reply.Usage)
	switch refusal := cmp.Or(message.Get("refusal").Str, message.Get(`content.#(type=="refusal").refusal`).Str); {
	case choice.Get("error").IsObject():
		return reply, c.failf("the provider failed during the reply: %s", result.Shorten(cmp.Or(choice.Get("error.message").Str, choice.Get("error").Raw), 1000))
	case refusal != "":
		return reply, c.refused(refusal)
	}
	// OpenRouter keeps the reason of the provider behind it apart.
	if err := c.endingFailure(choice.Get("native_finish_reason").Str); err != nil {
		return reply, err
	}
	if err := c.checkEnding(request, reply, choice.Get("finish_reason").Str); err != nil || message.IsObject() {
		return reply, err
	}
	return reply, c.unreadable(shim.reply)
}

// chatContent reads a message whose content is a string, or a list of parts as Mistral's reasoning models send it.
func chatContent(message gjson.Result) (text, thinking string) {
	text, thinking = message.Get("content").Str, cmp.Or(message.Get("reasoning_content").Str, message.Get("reasoning").Str)
	for _, part := range message.Get("content").Array() {
		text += part.Get("text").Str
		for _, thought := range part.Get("thinking").Array() {
			thinking += cmp.Or(thought.Str, thought.Get("text").Str)
		}
	}
	return text, thinking
}

// withAPIHint helps where a model refuses tools over Chat Completions, and points to the Responses API.
func (c chat) withAPIHint(failure *result.Failure) error {
	if failure.Code == http.StatusBadRequest && strings.Contains(failure.Message, "/responses") {
		return failure.WithHint(`choose the Responses API, as in openai:responses/NAME or agent.model(..., api = "responses")`)
	}
	return failure
}

func (c chat) options(request agent.Request) []llms.CallOption {
	var tools []llms.Tool
	for _, tool := range request.Tools {
		tools = append(tools, llms.Tool{Type: "function", Function: &llms.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema}})
	}
	options := []llms.CallOption{llms.WithTools(tools), llms.WithMaxTokens(c.MaxOutputTokens)}
	// OpenAI's reasoning models refuse max_tokens, and many other servers know nothing else.
	if !slices.Contains([]string{"openai", "azure", "bedrock"}, c.provider) && !c.hostedByOpenAI() {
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
	if s.provider == "openrouter" && strings.HasPrefix(s.model, "anthropic/") && len(s.request.Tools) > 0 {
		body["cache_control"] = cacheMark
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
