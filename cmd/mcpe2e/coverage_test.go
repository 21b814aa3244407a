package main

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// serverByRole has the tools find and stats. It also offers purge to an admin, and export under /next.
func serverByRole(request *http.Request) *mcp.Server {
	schemas := map[string]string{
		"find":  `{"type":"object","required":["title"],"properties":{"title":{"type":"string"},"sort":{"enum":["year","title"]},"limit":{"type":"integer"}}}`,
		"stats": `{"type":"object"}`,
	}
	if request.Header.Get("X-Role") == "admin" {
		schemas["purge"] = `{"type":"object"}`
	}
	if request.URL.Path == "/next" {
		schemas["export"] = `{"type":"object"}`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "library", Version: "1"}, nil)
	for name, schema := range schemas {
		tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(schema), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name != "purge"}}
		server.AddTool(tool, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if strings.Contains(string(call.Params.Arguments), "lost") {
				return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "no such book"}}}, nil
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}}, nil
		})
	}
	return server
}

func TestCoverage(t *testing.T) {
	library := httptest.NewServer(mcp.NewStreamableHTTPHandler(serverByRole, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(library.Close)
	runArchives(t, "coverage", func(params *testscript.Params) {
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("LIBRARY", library.URL)
			return nil
		}
	})
}
