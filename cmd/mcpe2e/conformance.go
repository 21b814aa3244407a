package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"

	"github.com/spf13/cobra"
	"go.starlark.net/starlark"

	"mcpe2e/builtins"
	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/version"
)

func conformanceCommands() []*cobra.Command {
	return []*cobra.Command{newConformanceCommand(), newProxyCommand()}
}

// conformanceFlags are those of check.
type conformanceFlags struct {
	targetFlags
	outputFlags
	header          result.Header
	known, tools    []string
	contract        string
	jobs            int
	updateSnapshots bool
}

func newConformanceCommand() *cobra.Command {
	var f conformanceFlags
	command := &cobra.Command{
		Use:   "check TARGET",
		Short: "Check a server against the specification, and for what trips agents",
		Long: `Checks any server, in each era of the protocol that it speaks. What the specification demands fails,
and what it or practice advises warns. None of the server's tools is called unless you name it with --call.

` + targetHelp,
		Example: `  mcpe2e check demo
  mcpe2e check https://example.com/mcp --known origin --junit check.xml
  mcpe2e check --call search --contract contract.json -- node server.js`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			server, err := f.server(args)
			if err != nil {
				return err
			}
			if !command.Flags().Changed("seed") {
				f.header.Seed = rand.Int64N(1_000_000_000)
			}
			return f.run(command.Context(), server)
		},
	}
	f.targetFlags.register(command)
	f.outputFlags.register(command)
	flags := command.Flags()
	flags.StringSliceVar(&f.known, "known", nil, "expect these `CHECKS` to fail or warn, and warn of one that does not (repeatable)")
	flags.StringSliceVar(&f.tools, "call", nil, "really call these `TOOLS`, with valid, boundary and invalid arguments (repeatable)")
	flags.StringVar(&f.contract, "contract", "", "compare the tools, prompts and resources with this `FILE`")
	flags.BoolVar(&f.updateSnapshots, "update-snapshots", false, "write the file of --contract, rather than compare with it")
	flags.StringVar(&f.header.Selection.Run, "run", "", "take only the checks whose name matches this `REGEX`")
	flags.BoolVar(&f.header.Strict, "strict", false, "make warnings fail")
	flags.Int64Var(&f.header.Seed, "seed", 0, "make the arguments of --call follow this `NUMBER` (default: a new one, shown in the summary)")
	flags.IntVarP(&f.jobs, "jobs", "j", 4, "run at most `N` checks at once")
	return command
}

func (f *conformanceFlags) run(ctx context.Context, server *servers.Server) (err error) {
	switch {
	case f.jobs < 1:
		return errors.New("--jobs must be above zero")
	case f.updateSnapshots && f.contract == "":
		return errors.New("--update-snapshots needs --contract FILE")
	case f.contract != "":
		if f.contract, err = filepath.Abs(f.contract); err != nil {
			return err
		}
	}
	// The checks have the same ids for every server, so the history needs another way to tell those apart.
	digest := sha256.Sum256([]byte(server.Config.Target()))
	f.saving.target = cmp.Or(f.saving.target, fmt.Sprintf("%s-%x", server.Label(), digest[:2]))
	language := builtins.Language()
	settings := api.Struct(starlark.StringDict{
		"server": mcp.ServerType.New(server), "revision": starlark.String(server.Config.Protocol),
		"known": api.Strings(f.known), "call": api.Strings(f.tools), "contract": starlark.String(f.contract),
	})
	settings.Freeze()
	language.Predeclared["command_line"] = settings
	f.header.ID, f.header.Version, f.header.Files = runner.NewID(), version.Current(), []string{"@std/check.star"}
	return f.execute(ctx, runner.Options{
		Language: language, Policy: host.AllowAll, Masker: masker, Servers: f.Options,
		Header: f.header, Jobs: f.jobs, UpdateSnapshots: f.updateSnapshots,
	})
}
