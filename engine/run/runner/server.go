package runner

import (
	"net/url"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/engine/mcp/chaos"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// Server says how to reach a server, or holds a function that says so for each connection.
// It does not change once a script holds it.
type Server struct {
	// Name is "" where nobody gave one.
	Name   string
	Config wire.Server
	// Chaos, where set, spoils the replies on their way to the client.
	Chaos *chaos.Plan
	// Err says why a server of a config file cannot be used. It matters only to a test that tries.
	Err error
	// BuiltIn is set for the demo server, which every policy allows.
	BuiltIn bool

	function *Function
	// fromCommandLine is set for a server that --server or --confine gave, which no policy is asked about.
	fromCommandLine bool
	confined        bool
}

// ServerFunction makes a server of a function that takes ctx and row as it likes.
func ServerFunction(fn *starlark.Function) (*Server, error) {
	function, err := bind(fn, contextParam, rowParam)
	return &Server{Name: fn.Name(), function: function}, err
}

// Held gives the Starlark values that the server keeps.
func (s *Server) Held() []starlark.Value {
	if s == nil || s.function == nil {
		return nil
	}
	return []starlark.Value{s.function.Function}
}

// launchers are the words of a command line that say nothing of which server it starts.
var launchers = map[string]bool{
	"npx": true, "bunx": true, "pnpm": true, "dlx": true, "node": true, "bun": true, "deno": true, "tsx": true,
	"uvx": true, "uv": true, "pipx": true, "python": true, "python3": true, "go": true, "docker": true, "java": true, "run": true,
}

// Label is the server's name, or else one made from its URL or command line.
func (s *Server) Label() string {
	if s.Name != "" {
		return s.Name
	}
	if address, err := url.Parse(s.Config.URL); err == nil && address.Host != "" {
		return address.Host
	}
	for _, word := range append([]string{s.Config.Command}, s.Config.Args...) {
		if base := filepath.Base(word); !launchers[base] && !strings.HasPrefix(word, "-") {
			return base
		}
	}
	return filepath.Base(s.Config.Command)
}

// URL gives the server's URL, which may hold a key, or "" to a confined script.
func (s *Server) URL() string {
	if s.confined {
		return ""
	}
	return s.Config.URL
}

// dependsOnRow says that two rows cannot share a connection.
func (s *Server) dependsOnRow() bool { return s.function.takes(rowParam) }

// Resolve gives the server that a connection from this scope goes to: what --server put in
// place of the test's own, and what a server function returns.
func (s *Scope) Resolve(server *Server) (*Server, error) {
	if server = s.replace(server); server == nil {
		return nil, s.noServer()
	}
	if server.function == nil {
		return server, server.Err
	}
	if s.Actor.Row == nil && server.function.needs(rowParam) {
		return nil, failAt(server.function.Function, result.KindScript, "the server function %s takes a row, but there is none here", server.Name)
	}
	returned, err := server.function.call(s)
	if err != nil {
		return nil, err
	}
	resolved, err := s.File.Run.Language.Server(s, returned)
	if err != nil {
		return nil, failAt(server.function.Function, result.AsFailure(err, result.KindScript).Kind, "what %s returned is no server: %v", server.Name, err)
	}
	if resolved.function != nil {
		return nil, failAt(server.function.Function, result.KindScript, "%s returned a function, not a server", server.Name)
	}
	return resolved, resolved.Err
}

// replace follows --server wherever the script names the test's server again, as in load(server = shop).
func (s *Scope) replace(server *Server) *Server {
	if len(s.File.Run.directory.replacements) == 0 {
		return server
	}
	for _, declared := range [][]*Server{s.test.declared, s.File.defaults.Servers} {
		for _, own := range declared {
			if own == server {
				return s.test.scope.Actor.Server
			}
		}
	}
	return server
}

func (s *Scope) noServer() error {
	if s.test.topLevel && len(s.File.Run.directory.forTests(s.File.defaults.Servers)) > 1 {
		return result.Failf(result.KindScript, "the top level runs once, so it cannot use the file's several servers").
			WithHint("move this into a test_ function, which runs once on each")
	}
	return result.Failf(result.KindConfig, "the test has no server").
		WithHint(`name one with defaults(server = mcp.server("...")) in the script, or with --server TARGET`)
}
