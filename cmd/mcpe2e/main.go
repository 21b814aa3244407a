// Command mcpe2e tests MCP servers with Starlark scripts.
package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mcpe2e/builtins"
	"mcpe2e/builtins/csv"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/system/interrupt"
	"mcpe2e/engine/system/proc"
	"mcpe2e/engine/version"
)

func main() {
	proc.Init()
	wire.ClientVersion = version.Current()
	ctx := interrupt.Context()
	host.SetLifetime(ctx)
	program := &run.Program{
		Language: builtins.Language, ReadTable: csv.ReadTable, Masker: new(result.Masker),
		Stdout: run.NewStream(os.Stdout), Stderr: run.NewStream(os.Stderr),
	}
	code := exitCodeOf(program, newRootCommand(program).ExecuteContext(ctx))
	_, _ = program.Stdout.Flush(ctx), program.Stderr.Flush(ctx) // there is nowhere left to report a failure
	os.Exit(code)
}

func newRootCommand(program *run.Program) *cobra.Command {
	root := &cobra.Command{
		Use:   "mcpe2e",
		Short: "Test MCP servers with Starlark scripts",
		Long: `mcpe2e tests MCP servers. A workflow is written once, in Starlark, and runs as a test,
for each row of a CSV file, under load and across servers.

Start with:  mcpe2e init && mcpe2e script run`,
		Version:       version.Current(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          knownCommand,
		RunE:          func(root *cobra.Command, _ []string) error { return root.Help() },
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(
		newGroup("script", "Run, list or check test scripts", newRunCommand(program), newListCommand(program), newCheckCommand(program)),
		newInitCommand(program),
		newInspectCommand(program),
		newCallCommand(program),
		newReplCommand(program),
		newDoctorCommand(program),
		newDemoCommand(program),
		newGroup("judge", "Measure a judge", newCalibrateCommand(program)),
		newGroup("compat", "Find out which of a registry's servers work", newCompatRunCommand(program), newCompatValidateCommand(), newCompatSiteCommand()),
		newSandboxCommand(program),
		newInsideCommand(),
		newLoginCommand(program),
		newLogoutCommand(program),
		newServeCommand(program),
		newVersionCommand(),
		newChildCommand(program),
	)
	root.AddCommand(slices.Concat(
		conformanceCommands(program), historyCommands(program),
		draftingCommands(program), workerCommands(program),
	)...)
	groupByTask(root)
	explainArgumentErrors(root)
	return root
}

// exitCode is the error of a command that has already said all there is to say.
type exitCode = run.ExitCode

// exitCodeOf prints a command's error. Unless that says otherwise, it is a mistake in the command line.
func exitCodeOf(program *run.Program, err error) int {
	if err == nil {
		return result.ExitPassed
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	program.PrintError(err)
	return result.ExitUsage
}
