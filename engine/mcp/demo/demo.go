// Package demo is a small shop, served over MCP with the official SDK, for trying mcpe2e out.
package demo

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// idleSession is how long an HTTP session outlives a client that never closed it.
const idleSession = 30 * time.Minute

// sessionVersions are the values of MCP-Protocol-Version in the revisions that have sessions.
// They send none with initialize.
var sessionVersions = []string{"", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "demo-shop", Title: "Demo shop", Version: "1.0.0"}, &mcp.ServerOptions{
		Instructions:      "A small shop. Find a product's SKU with search, put it in a cart with add_to_cart, then pay with checkout.",
		CompletionHandler: complete,
	})
	addTools(server, &shop{carts: map[int]*cart{}})
	addContent(server)
	return server
}

// ServeStdio serves a new shop on standard input and output, until the input or ctx ends.
func ServeStdio(ctx context.Context) error {
	return newServer().Run(ctx, &mcp.StdioTransport{})
}

// Handler serves one new shop: Streamable HTTP in every revision at /mcp, and HTTP+SSE at /sse.
func Handler() http.Handler {
	server := newServer()
	addUnknownMethod(server)
	theServer := func(*http.Request) *mcp.Server { return server }
	// One of the SDK's handlers either keeps sessions or speaks 2026-07-28, so there are two.
	sessions := answeringUnknownMethods(mcp.NewStreamableHTTPHandler(theServer, &mcp.StreamableHTTPOptions{SessionTimeout: idleSession}))
	stateless := mcp.NewStreamableHTTPHandler(theServer, &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true})

	routes := http.NewServeMux()
	routes.Handle("/sse", answeringUnknownMethods(mcp.NewSSEHandler(theServer, nil)))
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Session-Id") != "" || slices.Contains(sessionVersions, r.Header.Get("Mcp-Protocol-Version")) {
			sessions.ServeHTTP(w, r)
		} else {
			stateless.ServeHTTP(w, r)
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); origin != "" && !isLocal(origin) {
			http.Error(w, "Forbidden: only pages on localhost may call this server", http.StatusForbidden)
			return
		}
		routes.ServeHTTP(w, r)
	})
}

// isLocal stands in for http.CrossOriginProtection, which lets any page open a stream with GET.
func isLocal(origin string) bool {
	address, err := url.Parse(origin)
	return err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback())
}
