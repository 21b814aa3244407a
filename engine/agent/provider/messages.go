package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

// defaultOutputTokens stands where the API demands a limit. Thinking counts against it.
const defaultOutputTokens = 16000

// messages speaks Anthropic's Messages API. langchaingo's client for it cannot mark a result as an
// error or put an image in one, rounds large integers, and loses refusals.
type messages struct{ *endpoint }

type messagesRequest struct {
	Model        string         `json:"model"`
	MaxTokens    int            `json:"max_tokens"`
	System       string         `json:"system,omitempty"`
	Messages     []messagesTurn `json:"messages"`
	Tools        []messagesTool `json:"tools,omitempty"`
	Temperature  *float64       `json:"temperature,omitempty"`
	OutputConfig struct {
		Effort string          `json:"effort,omitempty"`
		Format *messagesFormat `json:"format,omitempty"`
	} `json:"output_config,omitzero"`
}

type messagesTool struct {
	agent.ToolSpec
	CacheControl json.RawMessage `json:"cache_control,omitempty"`
}

// cacheMark asks Anthropic to keep a request, up to the marked place, for five minutes.
var cacheMark = json.RawMessage(`{"type":"ephemeral"}`)

// markForCache marks the tools, which conversations share, and the end of the request, with which the next one begins.
// Writing the cache costs extra, so a request with no tools, which is seldom continued, is left alone.
func (r *messagesRequest) markForCache() {
	if len(r.Tools) == 0 || len(r.Messages) == 0 {
		return
	}
	r.Tools[len(r.Tools)-1].CacheControl = cacheMark
	if blocks, ours := r.Messages[len(r.Messages)-1].Content.([]messagesBlock); ours {
		blocks[len(blocks)-1].CacheControl = cacheMark
	}
}

type messagesFormat struct {
	Type   string          `json:"type"`
	Schema json.RawMessage `json:"schema"`
}

type messagesTurn struct {
	Role result.Role `json:"role"`
	// Content is a list of messagesBlock, or the raw blocks of an earlier reply.
	Content any `json:"content"`
}

type messagesBlock struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	Content   []messagesBlock `json:"content,omitempty"`
	Source    messagesImage   `json:"source,omitzero"`

	CacheControl json.RawMessage `json:"cache_control,omitempty"`
}

type messagesImage struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      string `json:"data"`
}

func (m messages) Complete(ctx context.Context, request agent.Request) (agent.Reply, error) {
	body := messagesRequest{
		Model: m.model, MaxTokens: cmp.Or(m.MaxOutputTokens, defaultOutputTokens), System: request.System,
		Messages: messagesTurns(request.Messages), Temperature: m.Temperature,
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, messagesTool{ToolSpec: tool})
	}
	body.markForCache()
	if body.OutputConfig.Effort = m.Effort; request.Schema != nil {
		body.OutputConfig.Format = &messagesFormat{"json_schema", request.Schema}
	}
	answer, err := m.post(ctx, "v1/messages", body)
	if err != nil {
		return agent.Reply{}, withSchemaHint(result.AsFailure(err, result.KindModel), request.Tools)
	}
	return m.read(request, answer)
}

func withSchemaHint(failure *result.Failure, tools []agent.ToolSpec) error {
	for _, tool := range tools {
		for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
			if failure.Code == http.StatusBadRequest && gjson.GetBytes(tool.InputSchema, keyword).Exists() {
				return failure.WithHint("the input schema of " + tool.Name + " has " + keyword + " at its root, for which Anthropic refuses the whole request")
			}
		}
	}
	return failure
}

func messagesTurns(conversation []agent.Message) (turns []messagesTurn) {
	for _, message := range conversation {
		var blocks []messagesBlock
		for _, told := range message.Results {
			content := []messagesBlock{{Type: "text", Text: told.Text}}
			if strings.TrimSpace(told.Text) == "" {
				content[0].Text = "(no output)"
			}
			for _, image := range told.Images {
				content = append(content, messagesBlock{Type: "image", Source: messagesImage{"base64", image.MIMEType, image.Data}})
			}
			blocks = append(blocks, messagesBlock{Type: "tool_result", ToolUseID: told.ID, IsError: told.IsError, Content: content})
		}
		if message.Text != "" {
			blocks = append(blocks, messagesBlock{Type: "text", Text: message.Text})
		}
		// A reply may be empty, but the API does not take one back.
		if len(gjson.ParseBytes(message.Raw).Array()) > 0 {
			turns = append(turns, messagesTurn{message.Role, message.Raw})
		} else if blocks != nil {
			turns = append(turns, messagesTurn{message.Role, blocks})
		}
	}
	return turns
}

func (m messages) read(request agent.Request, answer gjson.Result) (agent.Reply, error) {
	content, usage := answer.Get("content"), answer.Get("usage")
	if !content.IsArray() {
		return agent.Reply{}, m.unreadable(answer)
	}
	cached, written := usage.Get("cache_read_input_tokens").Int(), usage.Get("cache_creation_input_tokens").Int()
	reply := replyOf(content, result.Tokens{
		Input: usage.Get("input_tokens").Int() + written + cached, Output: usage.Get("output_tokens").Int(), Cached: cached, CacheWritten: written,
	})
	for _, block := range content.Array() {
		reply.Text, reply.Thinking = reply.Text+block.Get("text").Str, reply.Thinking+block.Get("thinking").Str
		if block.Get("type").Str == "tool_use" {
			reply.Calls = append(reply.Calls, agent.ToolUse{ID: block.Get("id").Str, Name: block.Get("name").Str, Arguments: block.Get("input").Raw})
		}
	}
	stop := answer.Get("stop_reason").Str
	if stop == "refusal" {
		return reply, m.refused(cmp.Or(answer.Get("stop_details.explanation").Str, reply.Text, "it gave no reason"))
	}
	return reply, m.checkEnding(request, reply, stop)
}
