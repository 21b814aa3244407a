package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/doctor"
	"mcpe2e/engine/version"
)

func newDoctorCommand(program *run.Program) *cobra.Command {
	var f serverFlags
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check that this machine and folder are ready for testing",
		Long: `Starts the demo server, reads the server config, and checks the programs and system limits that tests
often need. It does not start any of your servers. Exits with 1 if something is broken.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := errors.Join(f.readConfinement(), f.Load(program)); err != nil {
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
		Short: "Show the version, and the MCP revisions that it supports",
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
