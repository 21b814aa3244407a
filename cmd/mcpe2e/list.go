package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/report"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/run/runner"
)

const definitionsHelp = `No server is called and no command is run. The code outside a script's functions is run only up to its
first side effect, such as a tool call, and a note says where that is.`

// survey reads the scripts' definitions, and prints what is wrong with them and where reading stopped.
func (f *scriptFlags) survey(program *run.Program, command *cobra.Command, paths []string) (found runner.Survey, files int, err error) {
	f.Agents.None = true
	if err := f.fill(paths); err != nil {
		return found, 0, err
	}
	options, err := f.Options(program)
	if err != nil {
		return found, 0, err
	}
	tests, err := runner.New(options.Options)
	if err != nil {
		return found, 0, err
	}
	found = tests.Survey(command.Context())
	for _, problem := range found.Problems {
		fmt.Fprintln(os.Stderr, report.FailureText(problem, report.HasColor(os.Stderr)))
	}
	for _, stop := range found.Stops {
		fmt.Fprintln(os.Stderr, view.OneLine(fmt.Sprintf("note: %s: %s; the rest of the top level was not read", stop.Position, stop.Message)))
	}
	return found, len(options.Header.Files), nil
}

// listed is a test in the output of script list --json.
type listed struct {
	ID          string       `json:"id"`
	Name        string       `json:"name"`
	File        string       `json:"file"`
	Line        int          `json:"line,omitempty"`
	Description string       `json:"description,omitempty"`
	Tags        []string     `json:"tags,omitempty"`
	Case        *result.Case `json:"case,omitempty"`
	Server      string       `json:"server,omitempty"`
}

// listing is the output of script list --json.
type listing struct {
	Tests    []listed          `json:"tests"`
	Problems []*result.Failure `json:"problems,omitempty"`
	Stops    []*result.Failure `json:"stops,omitempty"`
}

func newListCommand(program *run.Program) *cobra.Command {
	var f scriptFlags
	var asJSON bool
	command := &cobra.Command{
		Use:   "list [PATH...]",
		Short: "List the tests without running them",
		Long:  "Lists the id of each test that script run would select, with its tags and description.\n\n" + definitionsHelp,
		RunE: func(command *cobra.Command, paths []string) error {
			found, _, err := f.survey(program, command, paths)
			if err != nil {
				return err
			}
			if err := printTests(found, asJSON); err != nil {
				return err
			}
			switch {
			case len(found.Problems) > 0:
				return exitCode(result.ExitUsage)
			case len(found.Tests)+len(found.Stops) == 0:
				fmt.Fprintln(os.Stderr, "mcpe2e: no test was selected")
				return exitCode(result.ExitNoVerdict)
			}
			return nil
		},
	}
	f.register(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printTests(found runner.Survey, asJSON bool) error {
	all := listing{Tests: []listed{}, Problems: found.Problems, Stops: found.Stops}
	for _, test := range found.Tests {
		if asJSON {
			all.Tests = append(all.Tests, listed{test.ID, test.Name, test.File, test.Line, test.Description, test.Tags, test.Case, test.Server})
			continue
		}
		line := test.ID
		if len(test.Tags) > 0 {
			line += "  #" + strings.Join(test.Tags, " #")
		}
		if test.Description != "" {
			line += "  " + test.Description
		}
		if _, err := fmt.Println(view.OneLine(line)); err != nil {
			return err
		}
	}
	if asJSON {
		return printJSON(os.Stdout, all)
	}
	return nil
}

func newCheckCommand(program *run.Program) *cobra.Command {
	var f scriptFlags
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Find mistakes in scripts without running their tests",
		Long: `Compiles each script and reads its data. Looks for tests that cannot run or cannot fail, attributes that
do not exist, and builtins that are called with the wrong arguments. Exits with 2 if it finds a mistake.

` + definitionsHelp,
		RunE: func(command *cobra.Command, paths []string) error {
			found, files, err := f.survey(program, command, paths)
			if err != nil {
				return err
			}
			tests := view.Plural(len(found.Tests), "test")
			if len(found.Stops) > 0 {
				tests = "at least " + tests
			}
			fmt.Printf("%s, %s, %s\n", view.Plural(files, "script"), tests, view.Plural(len(found.Problems), "problem"))
			switch {
			case len(found.Problems) > 0:
				return exitCode(result.ExitUsage)
			case files == 0:
				return exitCode(result.ExitNoVerdict)
			}
			return nil
		},
	}
	f.register(command)
	return command
}
