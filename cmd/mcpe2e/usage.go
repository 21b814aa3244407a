package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// newGroup makes a command of subcommands. Left to itself, cobra answers a misspelt one with
// the help text and exit code 0, which a CI job would take for a pass.
func newGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: short, Args: knownCommand,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(group *cobra.Command, _ []string) error {
			_ = group.Help()
			return exitCode(result.ExitUsage)
		},
	}
	group.AddCommand(commands...)
	return group
}

// knownCommand refuses a word that is left over where a subcommand's name belongs.
func knownCommand(group *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, command := range group.Commands() {
		if command.IsAvailableCommand() {
			names = append(names, command.Name())
		}
	}
	hint := suggest.Hint(args[0], names, "commands")
	if args[0] == "run" || args[0] == "test" || strings.HasSuffix(args[0], ".star") {
		hint = "to run tests, use: mcpe2e script run [PATH...]"
	} else if args[0] == "load" {
		hint = "a load test is a script that calls load(); run it with: mcpe2e script run [PATH...]"
	}
	return result.Failf(result.KindConfig, "unknown command %q for %q", args[0], group.CommandPath()).WithHint(hint)
}

func explainFlagError(command *cobra.Command, err error) error {
	if words := command.Flags().Args(); !command.HasParent() && len(words) > 0 {
		return knownCommand(command, words)
	}
	if strings.Contains(command.Long, targetHelp) && strings.HasPrefix(err.Error(), "unknown ") {
		if command.Name() == "call" {
			err = fmt.Errorf("%w\nWrite a tool's argument as NAME=VALUE", err)
		}
		err = fmt.Errorf("%w\nIf the flag is for the server, put the server's command line in quotes, or after --", err)
	}
	return fmt.Errorf("%w\nSee '%s --help'", err, command.CommandPath())
}

// explainArgumentErrors replaces cobra's error for too many or too few arguments with one that shows the usage.
func explainArgumentErrors(command *cobra.Command) {
	for _, below := range command.Commands() {
		explainArgumentErrors(below)
	}
	if check := command.Args; check != nil && !command.HasSubCommands() {
		command.Args = func(command *cobra.Command, args []string) error {
			if check(command, args) == nil {
				return nil
			}
			problem, usage := "an argument is missing", command.UseLine()
			if len(args) > 0 && check(command, append(slices.Clone(args), "")) != nil {
				problem = fmt.Sprintf("there are too many arguments: %q", args)
			}
			if strings.Contains(command.Long, targetHelp) {
				usage += "\n" + targetHelp
			}
			return fmt.Errorf("%s\nusage: %s", problem, usage)
		}
	}
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
