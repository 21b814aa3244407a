package main

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// balancer sends a request to the replica that its cookie names, or else to the next in turn. Each replica
// has sessions of its own, and a tool that returns its number and the cookie.
func balancer(serve func(*mcp.Server) http.Handler) http.Handler {
	cookies := []string{"sticky-" + rand.Text(), "sticky-" + rand.Text()}
	var replicas []http.Handler
	for i, cookie := range cookies {
		server := mcp.NewServer(&mcp.Implementation{Name: "replica", Version: "1"}, nil)
		mcp.AddTool(server, &mcp.Tool{Name: "replica", Description: "Returns the number of the replica, and its cookie."},
			func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strconv.Itoa(i) + " " + cookie}}}, nil, nil
			})
		replicas = append(replicas, serve(server))
	}
	var turn atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		chosen := -1
		if cookie, err := r.Cookie("node"); err == nil {
			chosen = slices.Index(cookies, cookie.Value)
		}
		if chosen < 0 {
			chosen = int(turn.Add(1)) % len(replicas)
			http.SetCookie(w, &http.Cookie{Name: "node", Value: cookies[chosen], Path: "/"})
		}
		replicas[chosen].ServeHTTP(w, r)
	})
}

func TestBehindABalancer(t *testing.T) {
	runArchives(t, "balancer", func(params *testscript.Params) {
		params.Setup = func(env *testscript.Env) error {
			for name, serve := range map[string]func(*mcp.Server) http.Handler{
				"BALANCED": func(server *mcp.Server) http.Handler {
					return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
				},
				"BALANCED_SSE": func(server *mcp.Server) http.Handler {
					return mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil)
				},
			} {
				server := httptest.NewServer(balancer(serve))
				env.Defer(server.Close)
				env.Setenv(name, server.URL+"/mcp")
			}
			return nil
		}
	})
}
