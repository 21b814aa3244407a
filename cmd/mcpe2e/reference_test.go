package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"mcpe2e/builtins"
	"mcpe2e/engine/script"
)

func describeCommand(page *strings.Builder, command *cobra.Command) {
	if command.Runnable() && (!command.HasSubCommands() || command.HasAvailableLocalFlags()) && !command.Hidden {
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

func TestCommandReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Commands\n\n<!-- Generated from the commands' help by `make docs`. -->\n\n" +
		"`mcpe2e completion bash|zsh|fish|powershell` prints a script for shell completion.\n")
	describeCommand(&page, newRootCommand())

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

func manualPages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(repository, "README.md")) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(content)
	}
	return pages
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
	for path, page := range manualPages(t) {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", filepath.Base(path), match[1])
			}
		}
	}
}

var exampleBlock = regexp.MustCompile("(?s)```python\n(.*?)```")

// A fragment may use names that the text around it introduces, but must otherwise compile.
func TestManualExamplesCompile(t *testing.T) {
	language := builtins.Language()
	for path, page := range manualPages(t) {
		for _, match := range exampleBlock.FindAllStringSubmatch(page, -1) {
			compiler := script.Compiler{Predeclared: language.Predeclared, Stdlib: language.Stdlib, ReadFile: func(name string) ([]byte, error) {
				if name != "example.star" {
					return nil, os.ErrNotExist
				}
				return []byte(match[1]), nil
			}}
			if _, err := compiler.Compile("example.star"); err != nil && !strings.HasPrefix(err.Error(), "undefined: ") {
				t.Errorf("%s: %v in\n%s", filepath.Base(path), err, match[1])
			}
		}
	}
}

// An example that needs nothing but the demo server runs as it stands.
func TestManualExamplesOnTheDemoPass(t *testing.T) {
	for path, page := range manualPages(t) {
		for _, match := range exampleBlock.FindAllStringSubmatch(page, -1) {
			if !strings.HasPrefix(match[1], "defaults(server = mcp.demo())\n\ndef ") || strings.Contains(match[1], "agent.") {
				continue
			}
			folder := t.TempDir()
			if err := os.WriteFile(filepath.Join(folder, "example_test.star"), []byte(match[1]), 0o666); err != nil {
				t.Fatal(err)
			}
			command := exec.Command("mcpe2e", "script", "run", "--no-save")
			command.Dir = folder
			if output, err := command.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", filepath.Base(path), err, output)
			}
		}
	}
}
