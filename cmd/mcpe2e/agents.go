package main

import (
	"github.com/spf13/cobra"

	"mcpe2e/engine/runner"
)

// agentFlags are those that concern models.
type agentFlags struct{}

func (f *agentFlags) register(*cobra.Command) {}

func (f *agentFlags) options() (runner.AgentOptions, error) { return runner.AgentOptions{}, nil }

func judgeCommands() []*cobra.Command { return nil }
