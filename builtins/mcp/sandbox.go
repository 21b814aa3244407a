package mcp

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/system/sandbox"
	"mcpe2e/engine/text/suggest"
)

// seal puts a server in the sandbox that an argument asks for. One that is varied from a sealed server stays sealed.
func seal(a api.Arg, base, server wire.Server) wire.Server {
	var err error
	switch wanted := a.Given() && a.Value != starlark.False; {
	case wanted:
		a.Abort(a.Call().Scope.RefuseIfConfined("set up a sandbox"))
		options := readSandbox(a)
		// Sealing renames the variables, and hides a setup's words in one argument.
		a.Call().Scope.Run.Masker.Add(serverconfig.Credentials(server.Env, nil, options.Setup, "")...)
		if server, err = sandbox.Seal(server, options); err == nil {
			err = options.Available()
		}
	case sandbox.IsSealed(server) && a.Given():
		a.Fail("the server is in a sandbox already, and cannot be taken out")
	case sandbox.IsSealed(server):
		server, err = sandbox.PassVariables(server)
	case sandbox.IsSealed(base) && !a.Given():
		err = a.Call().Errorf("a new command replaces the server's sandbox too, so give sandbox again")
	}
	a.Abort(err)
	return server
}

func readSandbox(a api.Arg) (options sandbox.Options) {
	if a.Value == starlark.True {
		return options
	}
	api.As[starlark.IterableMapping](a, "True or a dict")
	permitted := func(action host.Action, spelt api.Arg) string {
		path := spelt.Path()
		a.Abort(a.Call().Scope.File.Gate.Permit(action, path))
		return path
	}
	paths := func(action host.Action, value api.Arg) (paths []string) {
		for _, text := range value.Texts() {
			paths = append(paths, permitted(action, a.Part(starlark.String(text))))
		}
		return paths
	}
	for _, item := range a.Items() {
		switch key, value := a.Part(item[0]).Text(), a.Part(item[1]); key {
		case "memory_mb":
			options.MemoryMB = value.Count()
		case "cpu":
			options.CPU = value.Timeout()
		case "time":
			options.Time = value.Timeout()
		case "read":
			options.Read = paths(host.ReadFile, value)
		case "write":
			options.Write = paths(host.WriteFile, value)
		case "log":
			options.Log = permitted(host.WriteFile, value)
		case "setup":
			options.Setup = value.Texts()
		case "image":
			options.Image = value.Text()
		default:
			a.Fail("there is no option %q; %s", key, suggest.Hint(key, []string{"memory_mb", "cpu", "time", "read", "write", "log", "setup", "image"}, "options"))
		}
	}
	return options
}
