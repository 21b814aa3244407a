package main

import (
	"errors"

	"github.com/spf13/cobra"

	"mcpe2e/engine/run"
)

func registerMinCoverage(command *cobra.Command, spec *run.Spec) {
	command.Flags().Func("min-coverage", "fail unless the tests call this `SHARE` of each server's tools, such as 90%", func(text string) error {
		// An empty value, as an unset variable leaves, must not turn the gate off.
		if spec.MinCoverage, _ = run.ParseShare("", text); spec.MinCoverage == nil {
			return errors.New("want a share such as 90% or 0.9")
		}
		return nil
	})
}
