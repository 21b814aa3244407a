package main

import "github.com/spf13/cobra"

func conformanceCommands() []*cobra.Command { return []*cobra.Command{newProxyCommand()} }
