package main

import "github.com/spf13/cobra"

func draftingCommands() []*cobra.Command { return nil }
