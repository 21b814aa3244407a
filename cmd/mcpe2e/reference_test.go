package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func describeCommand(page *strings.Builder, command *cobra.Command) {
	if command.Runnable() && command.HasParent() && (!command.HasSubCommands() || command.HasAvailableLocalFlags()) && !command.Hidden {
		text := command.Long
		if text == "" {
			text = command.Short + "."
		}
		fmt.Fprintf(page, "\n## %s\n\n%s\n\n```text\n%s\n", command.CommandPath(), strings.NewReplacer("*", `\*`, "<", `\<`).Replace(text), command.UseLine())
		for _, part := range []string{command.LocalFlags().FlagUsagesWrapped(118), command.Example} {
			if part != "" {
				fmt.Fprintf(page, "\n%s\n", strings.TrimRight(part, "\n"))
			}
		}
		page.WriteString("```\n")
	}
	for _, below := range command.Commands() {
		describeCommand(page, below)
	}
}

func commandLink(command *cobra.Command) string {
	path := command.CommandPath()
	return fmt.Sprintf("[%s](#%s)", strings.TrimPrefix(path, "mcpe2e "), strings.ReplaceAll(path, " ", "-"))
}

func TestEveryCommandIsListedUnderATask(t *testing.T) {
	for _, command := range newRootCommand(nil).Commands() {
		if !command.Hidden && command.GroupID == "" {
			t.Errorf("add %s to commandTasks", command.Name())
		}
	}
}

func TestCommandReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Commands\n\n<!-- Generated from the commands' help by `make docs`. -->\n\n" +
		"`mcpe2e completion bash|zsh|fish|powershell` prints a script for shell completion.\n")
	root := newRootCommand(nil)
	page.WriteString("\n| task | commands |\n|---|---|\n")
	for _, task := range commandTasks {
		var links []string
		for _, name := range task.commands {
			command, _, _ := root.Find([]string{name})
			if command.HasSubCommands() && !command.HasAvailableLocalFlags() { // It has no section of its own.
				for _, below := range command.Commands() {
					links = append(links, commandLink(below))
				}
			} else {
				links = append(links, commandLink(command))
			}
		}
		fmt.Fprintf(&page, "| %s | %s |\n", task.title, strings.Join(links, ", "))
	}
	describeCommand(&page, root)

	path := filepath.Join(repository, "docs", "commands.md")
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if written, _ := os.ReadFile(path); string(written) != page.String() {
		t.Error("docs/commands.md is out of date: run make docs")
	}
}
