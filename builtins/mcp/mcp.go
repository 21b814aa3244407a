// Package mcp gives scripts servers, clients and the results of their calls.
package mcp

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/run/servers"
)

// Library is the mcp module and its types.
var Library = api.Library{
	Title: "Servers and clients",
	Modules: []*api.Module{{
		Name: "mcp",
		Doc:  "Defines servers and connects to them.",
		Funcs: []*api.Func{{
			Name: "server", Returns: "server", Params: "target = None, *, " + serverParams, Run: newServer,
			Doc: "Defines a server. `target` is a URL, a name from the server config, a command line, or another server to copy with changes. " +
				"A command runs in the script's folder, and gets the variables in `env` plus those that launchers such as npx need, or every variable with `inherit_env = True`. " +
				"`oauth` is a dict of `client_id`, `client_secret` and further [settings](oauth.md), True to require a stored login, or False to ignore one. " +
				"`tls` is a dict of `ca`, `cert` and `key` (PEM files), `server_name` and `insecure`. `protocol` sets the protocol revision. " +
				"`keep_log_level = True` stops mcpe2e from asking for debug logs, which a shared server might then write for all its users. " +
				"`sandbox` is True, or a dict of [limits and paths](sandbox.md), to run a command with no network and a temporary home folder. " +
				"`timeout` applies to each call (default 30s), and `startup_timeout` to connecting (default 60s).",
			Example: `shop = mcp.server(url = env("SHOP_URL"), headers = {"Authorization": "Bearer " + secret("SHOP_TOKEN")})`,
		}, {
			Name: "servers", Params: "path", Run: readServers,
			Doc:     "Reads a Claude, Cursor or VS Code config file, and returns a dict of its servers by name.",
			Example: `defaults(server = mcp.servers(".vscode/mcp.json")["shop"])`,
		}, {
			Name: "demo", Returns: "server", Params: "*, name = None, protocol = None, timeout = None", Run: demoServer,
			Doc:     "Returns the built-in demo server, a small shop. Each connection gets its own process and its own shop.",
			Example: `defaults(server = mcp.demo())`,
		}, {
			Name: "connect", Returns: "client", Params: "target = None, *, " + serverParams + ", " + standingParams, Run: replayableConnect,
			Doc: "Returns a client, which connects on first use and closes when its test ends. " +
				"It accepts the same arguments as `mcp.server`. Without a target, it opens another connection to the test's server. " +
				"`elicit` is the default plan for calls that have none, or False to tell the server that the client does not support elicitation. `roots` lists folders or URIs to offer the server. " +
				"`sampling` is a function that takes the server's request and returns text, or the result as a dict.",
			Example: `other = mcp.connect(shop, protocol = "2025-06-18")`,
		}},
	}},
	Types: []api.TypeDoc{ServerType.Describe(), ClientType.Describe(), resultType.Describe(), api.Error.Describe()},
}

func readServers(c *api.Call) (starlark.Value, error) {
	file := c.Scope.File
	servers, err := servers.ReadConfig(file.Gate, file.Run.Masker, c.Arg("path").Path())
	if err != nil {
		return nil, err
	}
	byName := starlark.NewDict(len(servers))
	for _, server := range servers {
		name := starlark.String(server.Name)
		if server, err = admit(c.Scope, server); err != nil {
			return nil, err
		}
		if err := byName.SetKey(name, ServerType.New(server)); err != nil {
			return nil, err
		}
	}
	return byName, nil
}

func demoServer(c *api.Call) (starlark.Value, error) {
	server, err := servers.Demo()
	if err != nil {
		return nil, err
	}
	if name := c.Arg("name"); name.Given() {
		server.Name = name.Text()
	}
	server.Config.Protocol, server.Config.Timeout = c.Arg("protocol").Text(), c.Arg("timeout").Timeout()
	server, err = admit(c.Scope, server)
	return ServerType.New(server), err
}

func connect(c *api.Call) (starlark.Value, error) {
	base := c.Scope.Actor.Server
	switch target := c.Arg("target"); {
	case isServerValue(target.Value):
		base = ServerOf(target)
	case target.Given() || c.Passed("url") || c.Passed("command"):
		defined, err := defineServer(c)
		if err != nil {
			return nil, err
		}
		return open(c, defined)
	}
	server, err := c.Scope.Resolve(base)
	if err != nil {
		return nil, err
	}
	server = withKeywords(c, server)
	if err := c.Scope.Run.Directory.Admit(server); err != nil {
		return nil, err
	}
	return open(c, server)
}

func open(c *api.Call, server *servers.Server) (starlark.Value, error) {
	if server.Err != nil {
		return nil, server.Err
	}
	connection, err := c.Scope.Connect(server, standingOf(c))
	if err != nil {
		return nil, err
	}
	return connection.Value, nil
}
