// Package servers holds the servers of a run: how they are named and confined, the connections to
// them, and the record of what they offered.
package servers

import (
	"net/url"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/engine/mcp/chaos"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/script"
)

// Server says how to reach a server, or holds a function that says so for each connection.
// It does not change once a script holds it.
type Server struct {
	// Name is "" for a server that has none.
	Name   string
	Config wire.Server
	// Chaos, where set, injects faults into the server's replies.
	Chaos *chaos.Plan
	// Err says why a server of a config file cannot be used. It matters only to a test that tries.
	Err error
	// Warnings say what is ignored of the server's entry in a config file.
	Warnings []string
	// BuiltIn is set for the demo server, which every policy allows.
	BuiltIn bool

	// Function, if set, returns the server for each connection.
	Function *script.Function `json:"-"`
	// Trusted is set for a server from --server or --confine, which no policy is asked about.
	Trusted bool
	// Confined is set for a server of a confined run, whose URL is hidden from scripts.
	Confined bool
}

// FromFunction returns a server that is defined by a function, which may take ctx and row.
func FromFunction(fn *starlark.Function) (*Server, error) {
	function, err := script.Bind(fn, script.ContextParam, script.RowParam)
	return &Server{Name: fn.Name(), Function: function}, err
}

// Held returns the Starlark values that the server keeps.
func (s *Server) Held() []starlark.Value {
	if s == nil || s.Function == nil {
		return nil
	}
	return []starlark.Value{s.Function.Function}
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

// URL returns the server's URL, which may hold a key, or "" to a confined script.
func (s *Server) URL() string {
	if s.Confined {
		return ""
	}
	return s.Config.URL
}

// DependsOnRow reports whether the server differs by row, so that two rows cannot share a connection.
func (s *Server) DependsOnRow() bool { return s.Function.Takes(script.RowParam) }
