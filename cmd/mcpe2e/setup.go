package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/builtins"
	"mcpe2e/engine/author/scaffold"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/doctor"
	"mcpe2e/engine/version"
)

func newInitCommand(program *run.Program) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a first test script and its data",
		Long: `Writes a script that passes on the built-in demo server, to be changed for your own, with ignore rules,
an .env.example, and stubs of the builtins for a Starlark language server. It never overwrites a file.
An editor takes the stubs with: starlark-lsp start --builtin-paths ` + scaffold.StubFolder,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			folder := append(args, ".")[0]
			files, err := scaffold.Write(folder, builtins.Stubs())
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
				return program.Fail(command.Context(), err)
			}
			next := "mcpe2e script run"
			if strings.Contains(folder, " ") {
				next += ` "` + folder + `"`
			} else if len(args) > 0 {
				next += " " + folder
			}
			fmt.Println("\nNext:", next)
			return nil
		},
	}
}

func newDoctorCommand(program *run.Program) *cobra.Command {
	var f serverFlags
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check that this machine and folder are ready for testing",
		Long: `Starts the demo server, reads the server config, and looks for launchers and limits that tests
often need. It starts none of your servers. Exits 1 if something is broken.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := errors.Join(f.readConfinement(), f.LoadEnvFiles(program.Masker)); err != nil {
				return err
			}
			code := result.ExitPassed
			for _, finding := range result.MaskAll(program.Masker, doctor.Examine(command.Context(), f.Servers, program.Masker)) {
				fmt.Println(view.OneLine(fmt.Sprintf("%-7s %s: %s", finding.Level, finding.Subject, finding.Detail)))
				if finding.Level == doctor.Broken {
					code = result.ExitFailed
				}
			}
			return exitCode(code)
		},
	}
	f.register(command)
	return command
}

// build is the output of version --json.
type build struct {
	Version      string   `json:"version"`
	Go           string   `json:"go"`
	Platform     string   `json:"platform"`
	Revisions    []string `json:"revisions"`
	ReportFormat int      `json:"report_format"`
}

func newVersionCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "version",
		Short: "Show the version, and the revisions of MCP that it speaks",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			this := build{version.Current(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, wire.Revisions, result.Format}
			if asJSON {
				return printJSON(os.Stdout, this)
			}
			_, err := fmt.Printf("mcpe2e %s (%s, %s)\nMCP revisions: %s\n", this.Version, this.Go, this.Platform, strings.Join(this.Revisions, ", "))
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
