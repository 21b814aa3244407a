package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"mcpe2e/builtins"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/repl"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

func newReplCommand(program *run.Program) *cobra.Command {
	var f targetFlags
	var vars []string
	command := &cobra.Command{
		Use:   "repl [TARGET]",
		Short: "Open an interactive Starlark prompt, with a connected client",
		Long: `Opens a Starlark prompt with every builtin, where the variable client is connected to TARGET. Tab completes
names, tools and their arguments, and help() explains the rest.

Without a terminal, it runs standard input as one script and prints the value of each expression.
The first failure then ends it, with the exit code that a test would have.

` + targetHelp,
		Example: `  mcpe2e repl demo
  mcpe2e repl -- npx -y @modelcontextprotocol/server-memory
  echo '[t["name"] for t in client.tools()]' | mcpe2e repl demo`,
		RunE: func(command *cobra.Command, target []string) (err error) {
			if f.Vars, err = pairs("--var", "=", vars, nil); err != nil {
				return err
			}
			tests, server, err := f.interactive(program, target)
			if err != nil {
				return err
			}
			if err := repl.Run(command.Context(), tests, server, promptOptions(program)); err != nil {
				return program.Fail(command.Context(), err)
			}
			return nil
		},
	}
	f.register(command)
	command.Flags().StringArrayVar(&vars, "var", nil, "set `NAME=VALUE`, which var() reads (repeatable)")
	return command
}

func promptOptions(program *run.Program) repl.Options {
	return repl.Options{Masker: program.Masker, Help: builtins.Help}
}

// interactive returns a run that has no scripts, and the server that target names, or else the project's default, or nil.
func (f *targetFlags) interactive(program *run.Program, target []string) (tests *runner.Run, server *servers.Server, err error) {
	if err := f.Load(program); err != nil {
		return nil, nil, err
	}
	if len(target) == 0 && f.Servers.Project.Default != "" {
		target, f.Servers.Folder = []string{f.Servers.Project.Default}, filepath.Dir(f.Project.File)
	}
	switch {
	case len(target) > 0:
		server, err = f.server(program, target)
	case len(f.headers)+len(f.env) > 0 || f.transport != "" || f.timeout != 0:
		err = errors.New("--header, --env, --transport and --timeout need a TARGET")
	default:
		err = f.readConfinement()
	}
	if err != nil {
		return nil, nil, err
	}
	tests, err = f.Interactive(program)
	return tests, server, err
}

// debugRun makes a run that opens the prompt at each failure.
func debugRun(ctx context.Context, pipeline *run.Pipeline) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if pipeline.Debugger, err = repl.NewDebugger(ctx, promptOptions(pipeline.Program), stop); err != nil {
		return err
	}
	return pipeline.Execute(ctx)
}
