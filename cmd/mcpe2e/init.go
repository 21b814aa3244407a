package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/builtins"
	"mcpe2e/engine/author/generate"
	"mcpe2e/engine/author/scaffold"
	"mcpe2e/engine/mcp/inspect"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/project"
)

type initFlags struct {
	targetFlags
	target string
}

func newInitCommand(program *run.Program) *cobra.Command {
	var f initFlags
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a project, with a first test script",
		Long: `Writes mcpe2e.yaml and a script that passes: on the built-in demo server, or with --server on your own.
It adds ignore rules, an .env.example, and stubs of the builtins for a Starlark language server.
It never overwrites a file, and writes no mcpe2e.yaml inside another project.
To use the stubs in an editor, run: starlark-lsp start --builtin-paths ` + scaffold.StubFolder,
		Example: `  mcpe2e init
  mcpe2e init e2e --server "node server.js"
  mcpe2e init --server https://example.com/mcp -H "Authorization: Bearer $TOKEN"`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if f.target == "" && command.Flags().NFlag() > 0 {
				return errors.New("--server is empty: give it a URL, a command line or a name from the server config")
			}
			return f.run(command, program, append(args, ".")[0])
		},
	}
	command.Flags().StringVar(&f.target, "server", "", "write the first test for this `TARGET`: a URL, a command line in quotes, or a name from the server config")
	f.registerCredentials(command)
	return command
}

func (f *initFlags) run(command *cobra.Command, program *run.Program, folder string) (err error) {
	ctx, suite := command.Context(), scaffold.Suite{Stubs: builtins.Stubs()}
	if suite.Project, _, err = project.Find(folder); err != nil {
		return program.Fail(ctx, err)
	}
	if suite.Stubs[scaffold.SchemaName], err = projectSchema(command.Root()); err != nil {
		return err
	}
	if f.target != "" {
		if suite.Server, err = f.examine(ctx, program, folder, suite.Project); err != nil {
			return err
		}
	}
	files, err := scaffold.Write(folder, suite)
	for _, file := range files {
		switch {
		case len(file.Lacks) > 0:
			fmt.Printf("kept    %s (add to it: %s)\n", file.Path, strings.Join(file.Lacks, " "))
		case file.Kept:
			fmt.Println("kept   ", file.Path)
		default:
			fmt.Println("created", file.Path)
		}
	}
	if err != nil {
		return program.Fail(ctx, err)
	}
	fmt.Println()
	if suite.Server != nil && len(suite.Server.Variables) > 0 {
		fmt.Printf("No credential was written. Set %s.\n", strings.Join(suite.Server.Variables, ", "))
	}
	fmt.Println("Next:", nextCommand(folder))
	return nil
}

// examine connects to the user's server. existing is the project file that the folder already falls under, or "".
func (f *initFlags) examine(ctx context.Context, program *run.Program, folder, existing string) (_ *scaffold.OwnServer, err error) {
	if f.Project.File, err = findProject(); err != nil {
		return nil, err
	}
	server, err := f.server(program, []string{f.target})
	if err != nil {
		return nil, err
	}
	offer, err := inspect.Server(ctx, server.Config)
	if err != nil {
		return nil, program.Fail(ctx, err)
	}
	own := &scaffold.OwnServer{Server: server, Offer: result.MaskAll(program.Masker, offer), Masker: program.Masker}
	unaltered := len(f.headers)+len(f.env) == 0
	own.ByName = unaltered && (server.BuiltIn || server.Name != "" && filepath.Clean(folder) == ".")
	if existing != "" {
		origin := generate.OriginOf(server, f.place(folder, program.Masker))
		own.Expression, own.Variables = origin.Expression, origin.Variables
	}
	return own, nil
}

// nextCommand returns the command that runs the tests of a folder under its project file.
func nextCommand(folder string) string {
	here, _, _ := project.Find(".")
	there, _, _ := project.Find(folder)
	if strings.Contains(folder, " ") {
		folder = `"` + folder + `"`
	}
	switch {
	case folder == ".":
		return "mcpe2e script run"
	case here == there:
		return "mcpe2e script run " + folder
	default:
		return "cd " + folder + " && mcpe2e script run"
	}
}
