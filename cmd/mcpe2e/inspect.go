package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"mcpe2e/engine/mcp/inspect"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
)

func newInspectCommand(program *run.Program) *cobra.Command {
	var f targetFlags
	var asJSON bool
	command := &cobra.Command{
		Use:   "inspect TARGET",
		Short: "Show a server's tools, resources and prompts",
		Long:  "Connects to a server and shows what it offers. No tool is called.\n\n" + targetHelp,
		Example: `  mcpe2e inspect demo
  mcpe2e inspect https://example.com/mcp -H "Authorization: Bearer $TOKEN"
  mcpe2e inspect -- npx -y @modelcontextprotocol/server-memory`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			server, err := f.server(program, args)
			if err != nil {
				return err
			}
			offer, err := inspect.Server(command.Context(), server.Config)
			if err != nil {
				return program.Fail(command.Context(), err)
			}
			if offer = result.MaskAll(program.Masker, offer); asJSON {
				return printJSON(os.Stdout, offer)
			}
			_, err = fmt.Print(offer.Text())
			return err
		},
	}
	f.register(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every definition as the server sent it")
	return command
}
