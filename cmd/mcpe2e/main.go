// Command mcpe2e tests MCP servers with Starlark scripts.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
	"mcpe2e/engine/version"
)

// masker hides secrets in all that this process prints or stores.
var masker = new(result.Masker)

func main() {
	proc.Init()
	wire.ClientVersion = version.Current()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// The first signal ends the work in good order. A second one ends the process.
	context.AfterFunc(ctx, stop)
	os.Exit(exitCodeOf(newRootCommand().ExecuteContext(ctx)))
}

func newRootCommand() *cobra.Command {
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
		newGroup("script", "Run, list or check test scripts", newRunCommand(), newListCommand(), newCheckCommand()),
		newInitCommand(),
		newInspectCommand(),
		newDoctorCommand(),
		newDemoCommand(),
		newVersionCommand(),
	)
	root.AddCommand(slices.Concat(
		conformanceCommands(), signInCommands(), judgeCommands(), historyCommands(),
		draftingCommands(), compatCommands(), workerCommands(), webCommands(),
	)...)
	explainArgumentErrors(root)
	return root
}

// exitCode is the error of a command that has already said all there is to say.
type exitCode int

func (code exitCode) Error() string { return fmt.Sprintf("exit code %d", int(code)) }

// exitCodeOf prints a command's error. Unless that says otherwise, it is a mistake in the command line.
func exitCodeOf(err error) int {
	if err == nil {
		return result.ExitPassed
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	printError(err)
	return result.ExitUsage
}

func printError(err error) {
	text := "mcpe2e: " + err.Error()
	if failure, ok := errors.AsType[*result.Failure](err); ok {
		if failure.Line > 0 {
			text += "\n  at " + failure.String()
		}
		if failure.Hint != "" {
			text += "\n  hint: " + failure.Hint
		}
	}
	fmt.Fprintln(os.Stderr, report.Printable(masker.Mask(text)))
}

// failWith prints what a server or the set-up did wrong, and gives the exit code that a test would have.
func failWith(ctx context.Context, err error) error {
	failure := result.MaskAll(masker, result.AsFailure(err, result.KindConfig))
	fmt.Fprintln(os.Stderr, report.FailureText(failure, hasColor(os.Stderr)))
	switch {
	case ctx.Err() != nil:
		return exitCode(result.ExitInterrupted)
	case failure.Kind.Status() == result.Failed:
		return exitCode(result.ExitFailed)
	default:
		return exitCode(result.ExitNoVerdict)
	}
}
