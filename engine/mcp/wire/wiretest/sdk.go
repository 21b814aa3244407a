package wiretest

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpe2e/engine/mcp/wire"
)

type echoInput struct {
	Text string `json:"text"`
}

type addInput struct {
	A int `json:"a"`
	B int `json:"b"`
}

type addOutput struct {
	Sum int `json:"sum"`
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// NewSDKServer makes an official server that speaks one revision, and lists two items a page. Its tools are
// echo {text}, add {a, b}, fail, work (reports progress), grow (adds the tool "grown") and route {region}
// (marked for a header). It has the resource test://greeting, the prompt greet {name}, and completions.
func NewSDKServer(revision string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "1"}, &mcp.ServerOptions{
		SupportedProtocolVersions: []string{revision}, PageSize: 2, Instructions: "Be brief.",
		CompletionHandler: func(_ context.Context, r *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{r.Params.Argument.Value + "da"}}}, nil
		},
	})
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, func(_ context.Context, _ *mcp.CallToolRequest, in echoInput) (*mcp.CallToolResult, any, error) {
		return textResult(in.Text), nil, nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "add"}, func(_ context.Context, _ *mcp.CallToolRequest, in addInput) (*mcp.CallToolResult, addOutput, error) {
		return nil, addOutput{in.A + in.B}, nil
	})
	plain := func(name string, run func(context.Context, *mcp.CallToolRequest) error) {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(ctx context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			return textResult("done"), nil, run(ctx, r)
		})
	}
	plain("fail", func(context.Context, *mcp.CallToolRequest) error { return errors.New("out of stock") })
	plain("work", func(ctx context.Context, r *mcp.CallToolRequest) (err error) {
		for step := 1.0; step <= 3 && err == nil && r.Params.GetProgressToken() != nil; step++ {
			err = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: step})
		}
		return errors.Join(err, r.Session.Log(ctx, &mcp.LoggingMessageParams{Level: "info", Data: "working"})) //nolint:staticcheck // Servers still log.
	})
	plain("grow", func(context.Context, *mcp.CallToolRequest) error {
		plain("grown", func(context.Context, *mcp.CallToolRequest) error { return nil })
		return nil
	})
	marked := map[string]any{"type": "object", "properties": map[string]any{"region": map[string]any{"type": "string", "x-mcp-header": "Region"}}}
	server.AddTool(&mcp.Tool{Name: "route", InputSchema: marked}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return textResult("routed"), nil
	})
	server.AddResource(&mcp.Resource{Name: "greeting", URI: "test://greeting"}, func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: r.Params.URI, Text: "hello"}}}, nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "greet"}, func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Greet " + r.Params.Arguments["name"]}}}}, nil
	})
	return server
}

// StartSDK gives the way to a NewSDKServer, which lasts until the test ends.
func StartSDK(t testing.TB, transport, revision string) wire.Server {
	t.Helper()
	if transport == Stdio {
		return self(t, sdkVariable, revision)
	}
	server := NewSDKServer(revision)
	find := func(*http.Request) *mcp.Server { return server }
	if transport == SSE {
		return Serve(t, mcp.NewSSEHandler(find, nil))
	}
	return Serve(t, mcp.NewStreamableHTTPHandler(find, &mcp.StreamableHTTPOptions{Stateless: revision == Modern}))
}

func serveSDKStdio(revision string) {
	_ = NewSDKServer(revision).Run(context.Background(), &mcp.StdioTransport{}) // It ends with its input.
}
