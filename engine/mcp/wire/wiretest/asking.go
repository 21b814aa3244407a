package wiretest

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// askingInput lists the rounds to ask, each an object of requests by key.
type askingInput struct {
	Rounds []map[string]any `json:"rounds"`
}

// AskingHandler serves an official server at /legacy, /modern and /sse. Its tool ask {rounds} asks what it is
// told to, and gives the responses by key as JSON. The resource test://asking and the prompt "asking" ask for a name.
// The tool touch announces an update of that resource, and grow adds a tool.
func AskingHandler() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "asking", Version: "1"}, &mcp.ServerOptions{
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	mcp.AddTool(server, &mcp.Tool{Name: "ask"}, ask)
	mcp.AddTool(server, &mcp.Tool{Name: "touch"}, func(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		return textResult("done"), nil, server.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: "test://asking"})
	})
	mcp.AddTool(server, &mcp.Tool{Name: "grow"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		mcp.AddTool(server, &mcp.Tool{Name: "grown"}, ask)
		return textResult("done"), nil, nil
	})
	name := mcp.InputRequestMap{"who": &mcp.ElicitParams{Message: "Name?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`)}}
	server.AddResource(&mcp.Resource{Name: "asking", URI: "test://asking"}, func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		if len(r.Params.InputResponses) == 0 {
			return &mcp.ReadResourceResult{InputRequests: name}, nil
		}
		text, err := json.Marshal(r.Params.InputResponses)
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: r.Params.URI, Text: string(text)}}}, err
	})
	server.AddPrompt(&mcp.Prompt{Name: "asking"}, func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		if len(r.Params.InputResponses) == 0 {
			return &mcp.GetPromptResult{InputRequests: name}, nil
		}
		text, err := json.Marshal(r.Params.InputResponses)
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: string(text)}}}}, err
	})
	find := func(*http.Request) *mcp.Server { return server }
	routes := http.NewServeMux()
	routes.Handle("/legacy", mcp.NewStreamableHTTPHandler(find, nil))
	routes.Handle("/modern", mcp.NewStreamableHTTPHandler(find, &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}))
	routes.Handle("/sse", mcp.NewSSEHandler(find, nil))
	return routes
}

// askingState travels as requestState.
type askingState struct {
	Round     int
	Responses map[string]any
}

func ask(_ context.Context, r *mcp.CallToolRequest, in askingInput) (*mcp.CallToolResult, any, error) {
	state := askingState{Responses: map[string]any{}}
	if r.Params.RequestState != "" {
		if err := json.Unmarshal([]byte(r.Params.RequestState), &state); err != nil {
			return nil, nil, err
		}
	}
	for key, response := range r.Params.InputResponses {
		state.Responses[key] = response
	}
	if state.Round == len(in.Rounds) {
		text, err := json.Marshal(state.Responses)
		return textResult(string(text)), nil, err
	}
	requests, _ := json.Marshal(in.Rounds[state.Round]) // It came as JSON, as did the state.
	state.Round++
	text, _ := json.Marshal(state)
	interim := &mcp.CallToolResult{RequestState: string(text)}
	return interim, nil, json.Unmarshal(requests, &interim.InputRequests)
}
