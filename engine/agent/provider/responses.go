package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

// responses speaks OpenAI's Responses API, which langchaingo lacks.
type responses struct{ *endpoint }

type responsesRequest struct {
	Model        string `json:"model"`
	Instructions string `json:"instructions,omitempty"`
	// Input holds responsesItem, and the raw items of earlier replies.
	Input []any           `json:"input"`
	Tools []responsesTool `json:"tools,omitempty"`
	// Store is always false, so reasoning must travel with the conversation.
	Store           bool     `json:"store"`
	Include         []string `json:"include,omitempty"`
	Temperature     *float64 `json:"temperature,omitempty"`
	MaxOutputTokens int      `json:"max_output_tokens,omitempty"`
	Reasoning       struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
	Text struct {
		Format *jsonSchemaFormat `json:"format"`
	} `json:"text,omitzero"`
}

type responsesTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is always false. Left out, it would make optional arguments required.
	Strict bool `json:"strict"`
}

type responsesItem struct {
	Type    string      `json:"type"`
	Role    result.Role `json:"role,omitempty"`
	Content string      `json:"content,omitempty"`
	CallID  string      `json:"call_id,omitempty"`
	// Output is a string, or a list of responsesPart.
	Output any `json:"output,omitempty"`
}

type responsesPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
}

func (r responses) Complete(ctx context.Context, request agent.Request) (agent.Reply, error) {
	body := responsesRequest{
		Model: r.model, Instructions: request.System, Input: responsesInput(request.Messages),
		Temperature: r.Temperature, MaxOutputTokens: r.MaxOutputTokens,
	}
	body.Reasoning.Effort = r.Effort
	// The models from before reasoning refuse to be asked for it.
	if !strings.HasPrefix(r.model, "gpt-4") && !strings.HasPrefix(r.model, "gpt-3") {
		body.Include = []string{"reasoning.encrypted_content"}
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, responsesTool{Type: "function", Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema})
	}
	if request.Schema != nil {
		body.Text.Format = &jsonSchemaFormat{Type: "json_schema", Name: "reply", Strict: true, Schema: request.Schema}
	}
	answer, err := r.post(ctx, "responses", body)
	if err != nil {
		return agent.Reply{}, err
	}
	return r.read(request, answer)
}

func responsesInput(messages []agent.Message) (input []any) {
	for _, message := range messages {
		for _, item := range gjson.ParseBytes(message.Raw).Array() {
			input = append(input, json.RawMessage(item.Raw))
		}
		for _, told := range message.Results {
			item := responsesItem{Type: "function_call_output", CallID: told.ID, Output: markedText(told)}
			parts := []responsesPart{{Type: "input_text", Text: markedText(told)}}
			for _, image := range told.Images {
				parts = append(parts, responsesPart{Type: "input_image", ImageURL: dataURL(image)})
				item.Output = parts
			}
			input = append(input, item)
		}
		if message.Raw == nil && message.Results == nil {
			input = append(input, responsesItem{Type: "message", Role: message.Role, Content: message.Text})
		}
	}
	return input
}

func (r responses) read(request agent.Request, answer gjson.Result) (agent.Reply, error) {
	output, usage := answer.Get("output"), answer.Get("usage")
	if !output.IsArray() {
		return agent.Reply{}, r.unreadable(answer)
	}
	reply := replyOf(output, result.Tokens{
		Input: usage.Get("input_tokens").Int(), Output: usage.Get("output_tokens").Int(), Cached: usage.Get("input_tokens_details.cached_tokens").Int(),
		CacheWritten: usage.Get("input_tokens_details.cache_write_tokens").Int(),
	})
	var texts, remarks, thoughts []string
	var refusal string
	for _, item := range output.Array() {
		switch item.Get("type").Str {
		case "function_call":
			reply.Calls = append(reply.Calls, agent.ToolUse{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Arguments: item.Get("arguments").String()})
		case "reasoning":
			for _, part := range append(item.Get("summary").Array(), item.Get("content").Array()...) {
				thoughts = append(thoughts, part.Get("text").Str)
			}
		case "message":
			for _, part := range item.Get("content").Array() {
				if phase := item.Get("phase").Str; phase == "" || phase == "final_answer" {
					texts = append(texts, part.Get("text").Str)
				} else {
					remarks = append(remarks, part.Get("text").Str)
				}
				refusal = cmp.Or(refusal, part.Get("refusal").Str)
			}
		}
	}
	// Commentary is what a model says beside its calls. It is never part of an answer.
	if len(reply.Calls) > 0 {
		texts = append(remarks, texts...)
	} else {
		thoughts = append(thoughts, remarks...)
	}
	reply.Text, reply.Thinking = strings.Join(texts, "\n"), strings.Join(thoughts, "\n")
	switch status, reason := answer.Get("status").Str, answer.Get("incomplete_details.reason").Str; {
	// llama.cpp calls a reply completed even where it cut it off.
	case reason == "max_output_tokens" || r.MaxOutputTokens > 0 && reply.Usage.Output >= int64(r.MaxOutputTokens):
		return reply, r.cutOff()
	case refusal != "" || reason == "content_filter":
		return reply, r.refused(cmp.Or(refusal, reason))
	case status != "" && status != "completed":
		return reply, r.failf("the reply is %s", strings.TrimSpace(status+" "+reason))
	case len(remarks) > 0 && len(texts) == 0:
		return reply, r.failf("the reply has only commentary, and neither an answer nor a tool call")
	}
	return reply, r.checkEnding(request, reply, answer.Get("status").Str)
}
