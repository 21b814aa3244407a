package scaffold

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/inspect"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
)

// OwnServer is the user's server, for which a first test is written in place of the demo's.
type OwnServer struct {
	*servers.Server
	// Offer is what it offers, with secrets masked.
	Offer  inspect.Offer
	Masker *result.Masker
	// ByName says that the project finds the server under its name, so that it needs no entry.
	ByName bool
	// Expression, where set, is how the test names the server, because another project file is in charge.
	Expression string
	// Variables are those that must be set for the test to run. Write adds those of the entry.
	Variables []string
}

// test returns a script that holds the server to the names that it offers now. It calls no tool, since any could write.
func (s *OwnServer) test() string {
	text := "# Run with: mcpe2e script run\n#\n# `mcpe2e generate TARGET` drafts tests that call the tools.\n"
	if s.Expression != "" {
		text += "defaults(server = " + s.Expression + ")\n"
	}
	text += fmt.Sprintf(`
def test_server_answers(client):
    """Every def test_* is a test, and client is a connection to the server."""
    assert.eq(client.info["name"], %s)
`, emit.String(s.Offer.Name))
	var names []string
	for _, tool := range s.Offer.Tools {
		names = append(names, emit.String(gjson.GetBytes(tool, "name").Str))
	}
	if len(names) == 0 {
		return text
	}
	return text + fmt.Sprintf(`
TOOLS = %s

def test_tools_are_offered(client):
    """To call one, write client.call("name", {"argument": "value"}), which fails the test on an error."""
    offered = [tool["name"] for tool in client.tools()]
    for name in TOOLS:
        assert.contains(offered, name)
`, emit.Wrapped.Bracket("[", names, "]"))
}

var notInName = lazy.Regexp(`\W+`)

// settings returns the lines of the project file that name the server. They hold no secret.
func (s *OwnServer) settings(folder string) string {
	if s.ByName {
		return "server: " + quote(s.Name) + "\n"
	}
	config, lines := s.Config, []string{"server: main", "servers:", "  main:"}
	add := func(key, value string) { lines = append(lines, "    "+key+": "+value) }
	if config.IsStdio() {
		add("command", quote(commandFrom(config.Cwd, config.Command)))
		var args []string
		for i, arg := range config.Args {
			args = append(args, s.value(arg, fmt.Sprintf("MCP_ARG_%d", i+1), false))
		}
		if len(args) > 0 {
			add("args", "["+strings.Join(args, ", ")+"]")
		}
		if cwd := relative(folder, config.Cwd); cwd != "." {
			add("cwd", quote(cwd))
		}
	} else {
		add("url", s.value(config.URL, "MCP_URL", strings.ContainsAny(config.URL, "?@")))
	}
	if config.Transport != "" {
		add("type", config.Transport)
	}
	if len(config.Headers) > 0 {
		add("headers", s.table("MCP_", config.Headers))
	}
	if len(config.Env) > 0 {
		add("env", s.table("", config.Env))
	}
	return strings.Join(lines, "\n") + "\n"
}

// table writes no value, since a credential need not look like one.
func (s *OwnServer) table(prefix string, values map[string]string) string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		variable := name
		if prefix != "" {
			variable = prefix + strings.ToUpper(notInName().ReplaceAllString(name, "_"))
		}
		items = append(items, quote(name)+": "+s.value(values[name], variable, true))
	}
	return "{" + strings.Join(items, ", ") + "}"
}

// value returns text in quotes, or a placeholder for the variable if the text may be secret.
func (s *OwnServer) value(text, variable string, suspect bool) string {
	if !suspect && s.Masker.Mask(text) == text {
		return quote(text)
	}
	s.Variables = append(s.Variables, variable)
	return quote("${" + variable + "}")
}

// quote returns a JSON string, which is a YAML string too.
func quote(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

// commandFrom spells a program that lies below the folder in which it runs relative to that, so that the file suits other machines.
func commandFrom(folder, command string) string {
	if below := relative(folder, command); filepath.IsAbs(command) && filepath.IsLocal(below) {
		return "./" + below
	}
	return command
}

func relative(from, path string) string {
	from, _ = filepath.Abs(from) // Without a working directory, Rel fails.
	absolute, _ := filepath.Abs(path)
	if spelt, err := filepath.Rel(from, absolute); err == nil {
		path = spelt
	}
	return filepath.ToSlash(path)
}
