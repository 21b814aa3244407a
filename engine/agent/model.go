// Package agent puts a model in front of MCP servers. It has three parts, which know little of
// each other: a Model answers one request; a Toolbox makes calls on the wire; and an Agent turns
// a prompt into the steps of a Transcript. Loop is the Agent that joins a Model to a Toolbox.
package agent

import (
	"context"
	"encoding/json"

	"mcpe2e/engine/result"
)

// Model answers a request, and keeps nothing between requests. A provider's failure is of kind
// model, and so is a reply that was refused or cut off.
type Model interface {
	Complete(context.Context, Request) (Reply, error)
}

// Request is a conversation so far.
type Request struct {
	System   string
	Tools    []ToolSpec
	Messages []Message
	// Schema, where set, asks for a reply that is JSON of this shape. The caller must still check it.
	Schema json.RawMessage
}

// ToolSpec is a tool as a model is told of it.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

// Message is a user's prompt, a model's reply, or, from the user's side, the results of its calls.
type Message struct {
	Role     result.Role  `json:"role"`
	Text     string       `json:"text,omitempty"`
	Thinking string       `json:"thinking,omitempty"`
	Calls    []ToolUse    `json:"calls,omitempty"`
	Results  []ToolResult `json:"results,omitempty"`
	// Raw is a reply as its provider sent it. It goes back unchanged, since it may be signed.
	Raw json.RawMessage `json:"-"`
}

// Prompt makes a user's message.
func Prompt(text string) Message { return Message{Role: result.RoleUser, Text: text} }

// ToolUse is a call that a model asks for.
type ToolUse struct {
	ID   string `json:"-"`
	Name string `json:"tool"`
	// Arguments is as the model wrote it, so it may not be JSON.
	Arguments string `json:"arguments"`
}

// ToolResult is what a model is told of a call.
type ToolResult struct {
	ID      string  `json:"-"`
	Name    string  `json:"tool"`
	Text    string  `json:"text"`
	IsError bool    `json:"is_error,omitempty"`
	Images  []Image `json:"-"`
	// Unseen is what the result held beyond Text, for a recording to compare.
	Unseen string `json:"unseen,omitempty"`
}

// Image is a picture, with its data in base64.
type Image struct{ MIMEType, Data string }

// Reply is a model's answer. Usage counts even beside an error.
type Reply struct {
	Message
	Usage result.Tokens
}
