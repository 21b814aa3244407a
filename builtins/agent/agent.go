// Package agent lets scripts test a server the way a model uses it.
package agent

import (
	"mcpe2e/builtins/api"
	"mcpe2e/engine/runner"
)

// Library holds the agent module, judge and evaluate.
var Library = api.Library{Title: "Agents and judges"}

// ModelsOf reads one model or a list of them. It gives nil where the argument is absent.
func ModelsOf(api.Arg) []*runner.Model { return nil }
