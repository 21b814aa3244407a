package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/watch"
)

type watchFlags struct {
	on      bool
	folders []string
}

func (f *watchFlags) register(command *cobra.Command) {
	command.Flags().BoolVarP(&f.on, "watch", "w", false, "stay, and rerun the scripts that a saved file concerns")
	command.Flags().StringArrayVar(&f.folders, "watch-path", nil, "watch, and rerun everything on a change below this `DIR`, such as the server's source (repeatable)")
}

func (f *watchFlags) watching() bool { return f.on || len(f.folders) > 0 }

func (f *runFlags) watch(command *cobra.Command, paths []string) error {
	if f.events != "" || slices.Contains(f.outputs(), standardOutput) {
		return errors.New("--watch makes many runs, so it takes neither --events nor a report on standard output")
	}
	if err := f.reportFlags.check(); err != nil {
		return err
	}
	err := watch.Run(command.Context(), watch.Options{
		Paths: paths, Folders: f.folders, Shared: f.envFiles, Outputs: f.outputs(),
		Flags:      append(flagsGiven(command.Flags(), "watch", "watch-path", "quiet"), "--"+watchedFlag),
		NewDisplay: func() watch.Display { return newConsole(os.Stdout, f.verbose) },
		Say:        func(line string) { fmt.Println(line) },
	})
	if err != nil {
		return err
	}
	return exitCode(result.ExitInterrupted)
}

// flagsGiven spells again the flags of the command line, but for some.
func flagsGiven(flags *pflag.FlagSet, except ...string) (args []string) {
	flags.Visit(func(flag *pflag.Flag) {
		if slices.Contains(except, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if repeated, ok := flag.Value.(pflag.SliceValue); ok {
			values = repeated.GetSlice()
		}
		for _, value := range values {
			args = append(args, "--"+flag.Name+"="+value)
		}
	})
	return args
}
