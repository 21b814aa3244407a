package main

import "github.com/spf13/cobra"

func signInCommands() []*cobra.Command { return nil }
