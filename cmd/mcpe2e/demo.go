package main

import (
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/mcp/demo"
)

func newDemoCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "demo",
		Short: "Serve the demo shop, an MCP server to try things on",
		Long:  "Serves a small shop over stdio, or with --http over Streamable HTTP at /mcp and HTTP+SSE at /sse.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if address == "" {
				if err := demo.ServeStdio(ctx); err != nil && ctx.Err() == nil {
					return failWith(ctx, err)
				}
				return nil
			}
			listener, err := listenLocally(address)
			if err != nil {
				return fmt.Errorf("--http: %w", err)
			}
			defer serveInBackground(listener, demo.Handler())()
			fmt.Printf("http://%s/mcp\n", listener.Addr())
			<-ctx.Done()
			return nil
		},
	}
	command.Flags().StringVar(&address, "http", "", "serve HTTP at this `ADDR`, such as 127.0.0.1:8080")
	return command
}

// listenLocally listens on loopback where the address names only a port.
func listenLocally(address string) (net.Listener, error) {
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	return net.Listen("tcp", address)
}
