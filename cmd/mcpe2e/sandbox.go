package main

import (
	"errors"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/run"
	"mcpe2e/engine/system/sandbox"
)

func newSandboxCommand(program *run.Program) *cobra.Command {
	var options sandbox.Options
	var env []string
	command := &cobra.Command{
		Use:   sandbox.CommandName + " [flags] -- COMMAND...",
		Short: "Run a server in a sandbox, with no network and with resource limits",
		Long: `Runs a command with bubblewrap or in a Docker image, and passes its standard input and output through. The command can
read the system's programs and the working folder, and can write to a temporary home folder and /tmp.

Exit codes: the command's own; 124 it exceeded a limit; 125 the sandbox or its setup failed.`,
		Example: `  mcpe2e inspect -- mcpe2e sandbox --memory-mb 256 -- node server.js`,
		RunE: func(command *cobra.Command, words []string) error {
			if options.MemoryMB < 1 || options.MemoryMB > 1<<20 || options.CPU <= 0 || options.Time <= 0 {
				return errors.New("--memory-mb, --cpu and --time must be above zero, and the memory at most a terabyte")
			}
			if options.Proxy && options.Publish == 0 {
				return errors.New("--proxy needs a port to --publish")
			}
			variables, err := pairs("--env", "=", env, sandbox.Variables())
			if err != nil {
				return err
			}
			for _, paths := range [][]string{options.Read, options.Write} {
				for i, path := range paths {
					if paths[i], err = filepath.Abs(path); err != nil {
						return err
					}
				}
			}
			program.Masker.Add(serverconfig.Credentials(variables, nil, words, "")...)
			return exitCode(sandbox.Supervise(command.Context(), options, words, variables, program.Masker))
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.IntVar(&options.MemoryMB, "memory-mb", sandbox.DefaultMemoryMB, "stop the command if it uses more than this many `MB` of memory")
	flags.DurationVar(&options.CPU, "cpu", sandbox.DefaultCPU, "stop the command if it uses more than this much CPU time")
	flags.DurationVar(&options.Time, "time", sandbox.DefaultTime, "stop the command after this long")
	flags.StringArrayVar(&options.Read, "read", nil, "let the command read this `PATH` (repeatable)")
	flags.StringArrayVar(&options.Write, "write", nil, "let the command write to this `PATH` (repeatable)")
	flags.StringArrayVar(&options.Setup, "setup", nil, "first run this shell `COMMAND` inside the sandbox (repeatable)")
	flags.StringArrayVarP(&env, "env", "e", nil, "set the environment variable `NAME=VALUE` for the command (repeatable)")
	flags.BoolVar(&options.Scratch, "scratch", false, "start the command in its temporary home folder, and hide the working folder")
	flags.BoolVar(&options.Network, "network", false, "let the server use this machine's network, including the ports on its loopback")
	flags.IntVar(&options.Publish, "publish", 0, "make the `PORT` that the command listens on reachable on this machine's loopback address")
	flags.BoolVar(&options.Proxy, "proxy", false, "serve a stdio server at /mcp of the --publish port, with a process for each session")
	flags.StringVar(&options.Log, "log", "", "append all the command's input and output to this `FILE`, as JSON lines")
	flags.StringVar(&options.Image, "image", "", "run the command in this Docker `IMAGE` instead of with bubblewrap")
	return command
}

// newInsideCommand is what a sandbox starts: its arguments are the published port, or 0, and the command.
func newInsideCommand() *cobra.Command {
	return &cobra.Command{
		Use: sandbox.InsideName, Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			port, err := strconv.Atoi(args[0])
			if err != nil {
				return err
			}
			return exitCode(sandbox.Inside(port, args[1:]))
		},
	}
}
