package main

import (
	"errors"

	"github.com/spf13/cobra"

	"mcpe2e/engine/run"
)

func registerMutation(command *cobra.Command, spec *run.Mutation) {
	flags := command.Flags()
	flags.BoolVar(&spec.On, "mutate", false, "rerun each passing test on deliberately wrong answers, and report the changes that no test catches")
	flags.StringArrayVar(&spec.Ignore, "mutate-ignore", nil, "with --mutate, do not change this `FIELD`, such as checkout.total or *.note")
	flags.Func("min-mutation-score", "fail unless the tests catch this `SHARE` of the wrong answers, such as 80%; implies --mutate", func(text string) error {
		// An empty value, as an unset variable leaves, must not turn the gate off.
		if spec.MinScore, _ = run.ParseShare("", text); spec.MinScore == nil {
			return errors.New("want a share such as 80% or 0.8")
		}
		return nil
	})
}
