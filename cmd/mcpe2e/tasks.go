package main

import (
	"slices"

	"github.com/spf13/cobra"
)

// commandTasks are the headings under which the help lists the commands.
var commandTasks = []struct {
	title    string
	commands []string
}{
	{"Explore a server", []string{"call", "demo", "inspect", "repl"}},
	{"Find bugs without writing a test", []string{"check", "discover", "fuzz"}},
	{"Write and run tests", []string{"generate", "init", "judge", "script"}},
	{"Review results", []string{"report", "runs", "serve"}},
	{"Connect to a server", []string{"login", "logout", "proxy", "sandbox"}},
	{"Test on many machines or many servers", []string{"compat", "worker"}},
	{"Set up and get help", []string{"doctor", "version"}},
}

func groupByTask(root *cobra.Command) {
	for _, task := range commandTasks {
		root.AddGroup(&cobra.Group{ID: task.title, Title: task.title + ":"})
		for _, command := range root.Commands() {
			if slices.Contains(task.commands, command.Name()) {
				command.GroupID = task.title
			}
		}
	}
	last := commandTasks[len(commandTasks)-1].title
	root.SetHelpCommandGroupID(last)
	root.SetCompletionCommandGroupID(last)
}
