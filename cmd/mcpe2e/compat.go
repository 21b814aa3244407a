package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"mcpe2e/engine/compat/matrix"
	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/compat/site"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// readRegistry prints each mistake, in the form that editors jump to.
func readRegistry(path string) (*registry.Registry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, registry.MostBytes+1))
	if err != nil {
		return nil, err
	}
	read, mistakes := registry.Parse(path, raw)
	for _, mistake := range mistakes {
		line := mistake.String() + ": " + mistake.Message
		if mistake.Hint != "" {
			line += "; " + mistake.Hint
		}
		fmt.Fprintln(os.Stderr, view.Brief(line, 500))
	}
	if len(mistakes) > 0 {
		return nil, exitCode(result.ExitUsage)
	}
	return read, nil
}

func newCompatValidateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "validate REGISTRY", Short: "Name each mistake in a registry, with its line", Args: cobra.ExactArgs(1),
		Long: "Reads a registry, and installs and starts nothing. Exits 2 where it has a mistake.",
		RunE: func(_ *cobra.Command, args []string) error {
			read, err := readRegistry(args[0])
			if err != nil {
				return err
			}
			core, sampled := 0, 0
			for _, server := range read.Servers {
				if server.Tier == registry.Core {
					core++
				}
				sampled += min(len(server.Samples), 1)
			}
			_, err = fmt.Printf("%s: %d core, %d with sample calls\n", view.Plural(len(read.Servers), "server"), core, sampled)
			return err
		},
	}
}

func newCompatSiteCommand() *cobra.Command {
	var folder, base string
	command := &cobra.Command{
		Use: "site MATRIX...", Short: "Write a static dashboard, with a page and a badge for each server", Args: cobra.MinimumNArgs(1),
		Long:    "Adds JSON matrices to the history that the site's folder keeps, and draws the newest of all.\nThe shards of one run, given together, count as one.",
		Example: "  mcpe2e compat site matrix.json --out site --base-url https://example.com/compat",
		RunE: func(_ *cobra.Command, paths []string) error {
			matrices := make([]*matrix.Matrix, len(paths))
			for i, path := range paths {
				var err error
				if matrices[i], err = site.ReadMatrix(path); err != nil {
					return err
				}
			}
			whole, err := matrix.JoinShards(matrices)
			if err != nil {
				return err
			}
			return site.Build(folder, base, whole)
		},
	}
	command.Flags().StringVar(&folder, "out", "site", "write to this `FOLDER`")
	command.Flags().StringVar(&base, "base-url", "", "the `URL` at which the folder is served, for the badges' snippets")
	return command
}
