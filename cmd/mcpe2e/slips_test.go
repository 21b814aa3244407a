package main

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestSlips runs its archives beside $FILES, a server that ignores the arguments which it does not know.
func TestSlips(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "files", Version: "1"}, nil)
	add := func(name, schema string, answer *mcp.CallToolResult, err error) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(schema)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return answer, err
		})
	}
	add("edit", `{"type": "object", "required": ["path"], "properties": {
		"path": {"type": "string"}, "dryRun": {"type": "boolean"}, "encoding": {"type": "string"}, "max_lines": {"type": "integer"},
		"edits": {"type": "array", "items": {"$ref": "#/$defs/edit"}}},
		"$defs": {"edit": {"type": "object", "properties": {"oldText": {"type": "string"}}}}}`,
		&mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ok"}}}, nil)
	add("fs_read_file", `{"type": "object", "required": ["location"], "properties": {"location": {"type": "string"}}}`,
		&mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "invalid input: location is required"}}}, nil)
	add("remove_note", `{"type": "object"}`, &mcp.CallToolResult{}, nil)
	add("crash", `{"type": "object"}`, nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "nil pointer"})
	// These answer as tools on the Python SDK do.
	add("titles", `{"type": "object"}`, &mcp.CallToolResult{StructuredContent: json.RawMessage(`{"result": ["secret", "public"]}`)}, nil)
	add("average", `{"type": "object"}`, &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "Error executing tool average"}}}, nil)
	add("total", `{"type": "object"}`,
		&mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "Error executing tool total: 'NoneType' object is not iterable"}}}, nil)
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)

	runArchives(t, "slips", func(params *testscript.Params) {
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("FILES", web.URL)
			return nil
		}
	})
}
