package main

import "github.com/spf13/cobra"

func compatCommands() []*cobra.Command { return nil }
