package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"mcpe2e/engine/mcp/demo"
	"mcpe2e/engine/run"
	"mcpe2e/engine/system/host"
)

func newDemoCommand(program *run.Program) *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "demo",
		Short: "Serve the demo shop, an MCP server to practise on",
		Long:  "Serves a small shop over stdio, or with --http over Streamable HTTP at /mcp and HTTP+SSE at /sse.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if address == "" {
				if err := demo.ServeStdio(ctx); err != nil && ctx.Err() == nil {
					return program.Fail(ctx, err)
				}
				return nil
			}
			listener, err := host.Listen(address)
			if err != nil {
				return fmt.Errorf("--http: %w", err)
			}
			defer host.ServeInBackground(listener, demo.Handler())()
			fmt.Printf("http://%s/mcp\n", listener.Addr())
			<-ctx.Done()
			return nil
		},
	}
	command.Flags().StringVar(&address, "http", "", "serve HTTP at this `ADDR`, such as 127.0.0.1:8080")
	return command
}
