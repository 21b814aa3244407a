package main

import (
	"errors"

	"github.com/spf13/cobra"

	"mcpe2e/engine/run"
)

func registerMutation(command *cobra.Command, spec *run.Mutation) {
	flags := command.Flags()
	flags.BoolVar(&spec.On, "mutate", false, "replay each passing test with wrong answers, and report those that no test notices")
	flags.StringArrayVar(&spec.Ignore, "mutate-ignore", nil, "with --mutate, leave out this `FIELD`, such as checkout.total or *.note")
	flags.Func("min-mutation-score", "fail unless the tests notice this `SHARE` of the wrong answers, such as 80%; implies --mutate", func(text string) error {
		// An empty value, as an unset variable leaves, must not turn the gate off.
		if spec.MinScore, _ = run.ParseShare("", text); spec.MinScore == nil {
			return errors.New("want a share such as 80% or 0.8")
		}
		return nil
	})
}
