package mcp

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/text/suggest"
)

const serverParams = `name = None, command = None, args = None, env = None, inherit_env = None, cwd = None,
	url = None, transport = None, headers = None, oauth = None, tls = None, proxy = None, protocol = None,
	timeout = None, startup_timeout = None, max_message_bytes = None, keep_log_level = None, chaos = None, sandbox = None`

// ServerType is what mcp.server gives.
var ServerType = &api.Type[*servers.Server]{
	Name: "server",
	Doc:  "How to reach a server. `str(server)` is its name.",
	Fields: []api.Field[*servers.Server]{
		api.Plain("name", "The name that you gave it, or else one made from its URL or command.", func(s *servers.Server) starlark.String { return starlark.String(s.Label()) }),
		api.Plain("url", "Its URL, or None for a command.", func(s *servers.Server) starlark.Value {
			if s.URL() == "" {
				return starlark.None
			}
			return starlark.String(s.URL())
		}),
	},
	Show: (*servers.Server).Label,
	Held: (*servers.Server).Held,
}

func newServer(c *api.Call) (starlark.Value, error) {
	server, err := defineServer(c)
	return ServerType.New(server), err
}

func defineServer(c *api.Call) (*servers.Server, error) {
	server, target := &servers.Server{}, c.Arg("target")
	switch ways := countGiven(target, c.Arg("url"), c.Arg("command")); {
	case isServerValue(target.Value):
		if server = ServerOf(target); len(server.Held()) > 0 {
			target.Reject("a URL, a name, a command line or a server")
		}
	case ways != 1:
		return nil, c.Errorf("give one of a target, url = or command =")
	case target.Given():
		var err error
		if server, err = c.Scope.Run.Directory.Lookup(target.Text(), c.Folder()); err != nil {
			return nil, err
		}
	}
	return admit(c.Scope, withKeywords(c, server))
}

func countGiven(args ...api.Arg) int {
	return len(slices.DeleteFunc(args, func(a api.Arg) bool { return !a.Given() }))
}

// admit checks a server that a script has defined, unless --server replaces it.
func admit(scope *runner.Scope, server *servers.Server) (*servers.Server, error) {
	settings := map[string]string{"url": server.Config.URL, "args": strings.Join(server.Config.Args, " ")}
	maps.Copy(settings, server.Config.Env)
	maps.Copy(settings, server.Config.Headers)
	scope.Secrets().Server(settings)
	err := scope.Run.Directory.Admit(server)
	if replacement := scope.Run.Directory.Replacement(server.Name); replacement != nil {
		return replacement, nil
	}
	return server, err
}

// withKeywords gives a copy of base with what the call's keywords set.
func withKeywords(c *api.Call, base *servers.Server) *servers.Server {
	server := *base
	config := &server.Config
	if address := c.Arg("url"); address.Given() {
		server = servers.Server{Name: base.Name, Config: base.Config}
		config.URL = address.Text()
	}
	if command := c.Arg("command"); command.Given() {
		words := Command(command, c.Arg("args").Given())
		server = servers.Server{Name: base.Name, Config: wire.Server{Command: servers.CommandIn(c.Folder(), words[0]), Args: words[1:], Cwd: c.Folder()}}
	}
	if countGiven(c.Arg("args"), c.Arg("env"), c.Arg("inherit_env"), c.Arg("cwd"), c.Arg("sandbox")) > 0 {
		server.BuiltIn = false
	}
	server.Name = cmp.Or(c.Arg("name").Text(), server.Name)
	config.Args = slices.Concat(config.Args, c.Arg("args").Words())
	if env := c.Arg("env").WordMap(); env != nil {
		merged := map[string]string{}
		maps.Copy(merged, config.Env)
		maps.Copy(merged, env)
		config.Env = merged
	}
	set(&config.InheritEnv, c.Arg("inherit_env"), api.Arg.Bool)
	set(&config.Cwd, c.Arg("cwd"), api.Arg.Path)
	set(&config.Transport, c.Arg("transport"), api.Arg.Text)
	set(&config.Headers, c.Arg("headers"), api.Arg.WordMap)
	set(&config.OAuth, c.Arg("oauth"), readOAuth)
	set(&config.TLS, c.Arg("tls"), readTLS)
	set(&config.Proxy, c.Arg("proxy"), api.Arg.Text)
	set(&config.Protocol, c.Arg("protocol"), api.Arg.Text)
	set(&config.Timeout, c.Arg("timeout"), api.Arg.Timeout)
	set(&config.StartupTimeout, c.Arg("startup_timeout"), api.Arg.Timeout)
	set(&config.MaxMessageBytes, c.Arg("max_message_bytes"), api.Arg.Count)
	set(&server.Chaos, c.Arg("chaos"), readChaos)
	set(&config.KeepLogLevel, c.Arg("keep_log_level"), api.Arg.Bool)
	*config = seal(c.Arg("sandbox"), base.Config, *config)
	return &server
}

func set[T any](field *T, a api.Arg, read func(api.Arg) T) {
	if a.Given() {
		*field = read(a)
	}
}

// Command reads a list of words, or a string: a command line, unless whole says that it is one word.
func Command(a api.Arg, whole bool) []string {
	line, isText := a.Value.(starlark.String)
	if !isText {
		words := a.Words()
		if len(words) == 0 {
			a.Reject("a command")
		}
		return words
	}
	if whole && filepath.Base(string(line)) != string(line) {
		return []string{string(line)} // a path, which may hold spaces
	}
	words, err := serverconfig.SplitCommand(string(line))
	a.Abort(err)
	return words
}

func readTLS(a api.Arg) (options wire.TLS) {
	for _, item := range a.Items() {
		switch key, value := a.Part(item[0]).Text(), a.Part(item[1]); key {
		case "ca":
			options.CA = value.File(result.KindConfig)
		case "cert":
			options.Cert = value.File(result.KindConfig)
		case "key":
			options.Key = value.File(result.KindConfig)
		case "server_name":
			options.ServerName = value.Text()
		case "insecure":
			options.Insecure = value.Bool()
		default:
			a.Fail("there is no option %q; %s", key, suggest.Hint(key, []string{"ca", "cert", "key", "server_name", "insecure"}, "options"))
		}
	}
	return options
}

func isServerValue(value starlark.Value) bool {
	_, isFunction := value.(*starlark.Function)
	_, isServer := api.Unwrap[*servers.Server](value)
	return isFunction || isServer
}

// ReadServer reads a server, a function that gives one, or a target spelt in folder.
func ReadServer(scope *runner.Scope, value starlark.Value, folder string) (*servers.Server, error) {
	switch value := value.(type) {
	case *api.Object[*servers.Server]:
		return value.Value, nil
	case *starlark.Function:
		return servers.FromFunction(value)
	case starlark.String:
		server, err := scope.Run.Directory.Lookup(string(value), folder)
		if err != nil {
			return nil, err
		}
		return admit(scope, server)
	default:
		return nil, result.Failf(result.KindScript, "got %s, want mcp.server(...), a target or a function that gives one", api.Describe(value))
	}
}

// ServerOf is ReadServer for an argument. It gives nil where that is absent.
func ServerOf(a api.Arg) *servers.Server {
	if !a.Given() {
		return nil
	}
	server, err := ReadServer(a.Call().Scope, a.Value, a.Call().Folder())
	a.Abort(err)
	return server
}

// ServersOf reads one server, or a list or dict of them.
func ServersOf(a api.Arg) (servers []*servers.Server) {
	var values []starlark.Value
	switch value := a.Value.(type) {
	case nil:
		return nil
	case *starlark.Dict:
		for _, server := range value.Entries() {
			values = append(values, server)
		}
	case *starlark.List, starlark.Tuple:
		values = a.List()
	default:
		values = []starlark.Value{value}
	}
	if len(values) == 0 {
		a.Abort(result.Failf(result.KindConfig, "the list of servers is empty"))
	}
	for _, value := range values {
		servers = append(servers, ServerOf(a.Part(value)))
	}
	return servers
}
