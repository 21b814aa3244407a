// Command tutorial is the MCP server that docs/tutorial.md tests: a bookshop with one tool.
// It has three bugs on purpose, which the tutorial finds and fixes.
package main

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type book struct {
	Title string `json:"title"`
	Price int    `json:"price"`
}

var books = []book{
	{"Dracula", 8},
	{"Emma", 7},
	{"Moby Dick", 12},
	{"The Time Machine", 6},
}

type searchInput struct {
	Query string `json:"query" jsonschema:"a part of the title"`
	Limit int    `json:"limit,omitempty" jsonschema:"the most books to return"`
}

type searchOutput struct {
	Books []book `json:"books"`
}

func search(_ context.Context, _ *mcp.CallToolRequest, in searchInput) (*mcp.CallToolResult, searchOutput, error) {
	found := []book{}
	for _, b := range books {
		if strings.Contains(b.Title, in.Query) {
			found = append(found, b)
		}
	}
	if in.Limit != 0 && in.Limit < len(found) {
		found = found[:in.Limit]
	}
	return nil, searchOutput{found}, nil
}

func main() {
	logger := log.New(os.Stdout, "", 0)
	server := mcp.NewServer(&mcp.Implementation{Name: "bookshop", Version: "1.0.0"}, &mcp.ServerOptions{
		InitializedHandler: func(context.Context, *mcp.InitializedRequest) {
			logger.Println("a client connected")
		},
	})
	mcp.AddTool(server, &mcp.Tool{
		Name:        "search",
		Description: "Find books by title, in any letter case.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, search)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
