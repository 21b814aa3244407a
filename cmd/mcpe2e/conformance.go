package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/mcp/clients"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

func conformanceCommands(program *run.Program) []*cobra.Command {
	return []*cobra.Command{newConformanceCommand(program), newProxyCommand(program)}
}

// conformanceFlags are those of check.
type conformanceFlags struct {
	targetFlags
	known, tools, clients []string
	contract              string
}

func newConformanceCommand(program *run.Program) *cobra.Command {
	var f conformanceFlags
	command := &cobra.Command{
		Use:   "check TARGET",
		Short: "Check a server against the MCP specification and common clients",
		Long: `Runs built-in checks on any server, with no script. A server that supports both the protocol revisions with an
initialize handshake ("legacy") and those without ("modern") is checked in both.
Breaking a requirement of the specification fails, and ignoring a recommendation or good practice is a warning.
None of the server's tools is called unless you name it with --call.
The output ends with a verdict for each of the common clients and model providers.

` + targetHelp,
		Example: `  mcpe2e check demo
  mcpe2e check https://example.com/mcp --known origin --junit check.xml
  mcpe2e check --call search --contract contract.json -- node server.js`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			server, err := f.server(program, args)
			if err != nil {
				return err
			}
			return f.run(command.Context(), program, server)
		},
	}
	f.targetFlags.register(command)
	registerOutput(command, &f.Spec)
	flags := command.Flags()
	flags.StringSliceVar(&f.known, "known", nil, "expect these `CHECKS` to fail or warn, and warn if one of them passes (repeatable)")
	flags.StringSliceVar(&f.tools, "call", nil, "call these `TOOLS` for real, with valid, boundary and invalid arguments (repeatable)")
	flags.StringSliceVar(&f.clients, "client", nil, "fail if the verdict on one of these `CLIENTS` is \"breaks\" (repeatable): typescript, typescript-2, python, go, claude-code, codex, gemini-cli, anthropic, openai, gemini")
	flags.StringVar(&f.contract, "contract", "", "compare the tools, prompts and resources with the contract saved in this `FILE`")
	flags.BoolVar(&f.UpdateSnapshots, "update-snapshots", false, "write the --contract file instead of comparing with it")
	flags.StringVar(&f.Match, "run", "", "run only the checks whose name matches this `REGEX`")
	flags.BoolVar(&f.Strict, "strict", false, "make warnings fail")
	registerSeed(command, &f.Seed, "seed the random arguments of --call with this `NUMBER`")
	flags.IntVarP(&f.Jobs, "jobs", "j", 4, "run at most `N` checks at once")
	return command
}

func (f *conformanceFlags) run(ctx context.Context, program *run.Program, server *servers.Server) (err error) {
	switch {
	case f.Jobs < 1:
		return errors.New("--jobs must be above zero")
	case f.UpdateSnapshots && f.contract == "":
		return errors.New("--update-snapshots needs --contract FILE")
	case f.contract != "":
		if f.contract, err = filepath.Abs(f.contract); err != nil {
			return err
		}
	}
	if err := clients.CheckNames(f.clients); err != nil {
		return fmt.Errorf("--client: %w", err)
	}
	f.nameForHistory(server)
	settings := api.Struct(starlark.StringDict{
		"server": mcp.ServerType.New(server), "revision": starlark.String(server.Config.Protocol),
		"known": api.Strings(f.known), "call": api.Strings(f.tools), "contract": starlark.String(f.contract),
	})
	settings.Freeze()
	f.Script, f.Agents.None = "@std/check.star", true
	evidence := new(clients.Evidence)
	return (&run.Pipeline{Program: program, Spec: f.Spec, Prepare: func(options *runner.Options) error {
		options.Language.Predeclared["command_line"] = settings
		options.Extensions = append(options.Extensions, evidence)
		options.Review = func(checked *result.Run) []result.Event { return evidence.Review(checked, f.clients, len(f.tools) > 0) }
		return nil
	}}).Execute(ctx)
}

// nameForHistory tells servers apart in the history, for the commands whose tests have the same ids on every server.
func (f *targetFlags) nameForHistory(server *servers.Server) {
	digest := sha256.Sum256([]byte(server.Config.Target()))
	f.Output.Target = cmp.Or(f.Output.Target, path.Join(f.Project.Environment, fmt.Sprintf("%s-%x", server.Label(), digest[:2])))
}
