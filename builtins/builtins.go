// Package builtins assembles what scripts see. Each package below it declares one part: it
// unpacks arguments, calls the engine, and wraps the answer.
package builtins

import (
	"path"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/agent"
	"mcpe2e/builtins/api"
	"mcpe2e/builtins/assert"
	"mcpe2e/builtins/compat"
	"mcpe2e/builtins/csv"
	"mcpe2e/builtins/flow"
	"mcpe2e/builtins/fuzz"
	"mcpe2e/builtins/lang"
	"mcpe2e/builtins/loadtest"
	"mcpe2e/builtins/mcp"
	"mcpe2e/builtins/probe"
	"mcpe2e/builtins/system"
	"mcpe2e/engine/author/suite"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script"
	"mcpe2e/stdlib"
)

// libraries are in the order of the reference.
var libraries = []api.Library{
	flow.Tests,
	mcp.Library,
	assert.Library,
	flow.Helpers,
	csv.Library,
	loadtest.Library,
	agent.Library,
	mcp.Questions,
	system.Settings,
	system.Files,
	system.Commands,
	lang.Library,
	lang.Encodings,
	fuzz.Library,
	probe.Library,
	compat.Library,
}

// Language gives the runner the builtins and the stdlib.
func Language() runner.Language {
	names := starlark.StringDict{"range": script.Range, "len": assert.Len}
	for _, library := range libraries {
		library.Declare(names)
	}
	return runner.Language{
		Predeclared:  names,
		Declarations: declarations,
		Stdlib:       stdlib.Files,
		Client:       func(connection *servers.Connection) starlark.Value { return mcp.ClientType.New(connection) },
		Context:      func(actor *runner.Actor) starlark.Value { return flow.ContextType.New(actor) },
		Source:       suite.Source,
		Server: func(scope *runner.Scope, returned starlark.Value) (*servers.Server, error) {
			return mcp.ReadServer(scope, returned, path.Dir(scope.File.Path))
		},
	}
}
