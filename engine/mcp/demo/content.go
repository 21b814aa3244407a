package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	productPrefix   = "shop://products/"
	productTemplate = productPrefix + "{sku}"
	jsonType        = "application/json"
)

func addContent(server *mcp.Server) {
	server.AddResource(&mcp.Resource{
		URI: "shop://catalog", Name: "catalog", Title: "Catalog", MIMEType: jsonType,
		Description: "Every product in the shop.",
	}, func(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return jsonResource(request.Params.URI, catalog)
	})
	server.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: productTemplate, Name: "product", Title: "Product", MIMEType: jsonType,
		Description: "One product, by its SKU.",
	}, readProduct)
	server.AddPrompt(&mcp.Prompt{
		Name: "recommend", Title: "Recommend a product",
		Description: "Ask for the best buy in a category.",
		Arguments:   []*mcp.PromptArgument{{Name: "category", Required: true, Description: "One of " + strings.Join(categories(), ", ") + "."}},
	}, recommend)
}

func readProduct(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	index, err := findProduct(strings.TrimPrefix(request.Params.URI, productPrefix))
	if err != nil {
		return nil, mcp.ResourceNotFoundError(request.Params.URI)
	}
	return jsonResource(request.Params.URI, catalog[index])
}

func jsonResource[T any](uri string, value T) (*mcp.ReadResourceResult, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: jsonType, Text: string(text)}}}, nil
}

func categories() []string {
	var names []string
	for _, p := range catalog {
		names = append(names, p.Category)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func recommend(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	category := request.Params.Arguments["category"]
	if !slices.Contains(categories(), category) {
		return nil, &jsonrpc.Error{
			Code:    jsonrpc.CodeInvalidParams,
			Message: fmt.Sprintf("unknown category %.40q: choose one of %s", category, strings.Join(categories(), ", ")),
		}
	}
	lines := []string{fmt.Sprintf("Recommend one of these %s products, and say why:", category)}
	for _, p := range catalog {
		if p.Category == category && p.Stock > 0 {
			lines = append(lines, fmt.Sprintf("- %s (SKU %s), $%.2f. %s", p.Name, p.SKU, p.Price, p.Description))
		}
	}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: strings.Join(lines, "\n")}}}}, nil
}

func complete(_ context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	ref, argument := request.Params.Ref, request.Params.Argument
	values := []string{}
	switch {
	case ref == nil || ref.Name != "recommend" && ref.URI != productTemplate:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "unknown prompt or resource template"}
	case ref.Name == "recommend" && argument.Name == "category":
		values = categories()
	case ref.URI == productTemplate && argument.Name == "sku":
		for _, p := range catalog {
			values = append(values, p.SKU)
		}
	}
	values = slices.DeleteFunc(values, func(value string) bool { return !strings.HasPrefix(value, strings.ToLower(argument.Value)) })
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: values, Total: len(values)}}, nil
}
