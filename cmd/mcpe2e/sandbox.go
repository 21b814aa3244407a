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
		Short: "Run a server with no network, a scratch home and limits",
		Long: `Runs a command on this one's standard streams, by bubblewrap or in a Docker image. It can read the
system's programs and the working folder, and write to a scratch home and /tmp.

Exit codes: the command's own; 124 it passed a limit; 125 the sandbox or its setup failed.`,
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
	flags.IntVar(&options.MemoryMB, "memory-mb", sandbox.DefaultMemoryMB, "end it past this many `MB` of memory")
	flags.DurationVar(&options.CPU, "cpu", sandbox.DefaultCPU, "end it past this much processor time")
	flags.DurationVar(&options.Time, "time", sandbox.DefaultTime, "end it after this long")
	flags.StringArrayVar(&options.Read, "read", nil, "let it read this `PATH` (repeatable)")
	flags.StringArrayVar(&options.Write, "write", nil, "let it write to this `PATH` (repeatable)")
	flags.StringArrayVar(&options.Setup, "setup", nil, "run this shell `COMMAND` inside first (repeatable)")
	flags.StringArrayVarP(&env, "env", "e", nil, "give it this `NAME=VALUE` (repeatable)")
	flags.BoolVar(&options.Scratch, "scratch", false, "start it in its scratch home, and hide the working folder")
	flags.IntVar(&options.Publish, "publish", 0, "let this machine's loopback reach the `PORT` that it listens on")
	flags.BoolVar(&options.Proxy, "proxy", false, "serve a stdio server at /mcp of the --publish port, with a process for each session")
	flags.StringVar(&options.Log, "log", "", "add all its input and output to this `FILE`, as JSON lines")
	flags.StringVar(&options.Image, "image", "", "run it in this Docker `IMAGE`, rather than by bubblewrap")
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
