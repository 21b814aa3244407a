package generate

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script/emit"
)

// Origin is how a written script finds its server.
type Origin struct {
	// Expression is Starlark. It holds no secret.
	Expression string
	// Variables names those that must be set for the script to run.
	Variables []string
}

// Place is what a script's server is spelt from.
type Place struct {
	// Folder is where the script will be.
	Folder string
	// ConfigFile is the config that named the server, if one did.
	ConfigFile string
	// Headers and Env name the settings that the command line gave.
	Headers, Env []string
	Masker       *result.Masker
}

// OriginOf spells a server. One with a name is left to its config, or else to the project or confinement that named it.
func OriginOf(server *servers.Server, place Place) Origin {
	var o Origin
	var parts []string
	config := server.Config
	switch {
	case server.BuiltIn:
		parts = []string{"mcp.demo()"}
	case server.Name != "" && place.ConfigFile != "":
		parts = []string{fmt.Sprintf("mcp.servers(%s)[%s]", emit.String(place.relative(place.ConfigFile)), emit.String(server.Name))}
	case server.Name != "":
		if parts = []string{emit.String(server.Name)}; server.Confined {
			return Origin{Expression: "mcp.server(" + parts[0] + ")"}
		}
	case !config.IsStdio():
		parts = []string{"url = " + o.word(place, "MCP_URL", config.URL, strings.ContainsAny(config.URL, "?@"))}
	default:
		parts = o.command(place, config.Command, config.Args)
	}
	if len(place.Headers) > 0 { // the keyword replaces all of a config's headers
		parts = append(parts, "headers = "+o.settings(place, "MCP_", slices.Collect(maps.Keys(config.Headers)), config.Headers))
	}
	if len(place.Env) > 0 {
		parts = append(parts, "env = "+o.settings(place, "", place.Env, config.Env))
	}
	for _, setting := range [][2]string{{"transport", config.Transport}, {"protocol", config.Protocol}} {
		if setting[1] != "" {
			parts = append(parts, setting[0]+" = "+emit.String(setting[1]))
		}
	}
	if config.Timeout > 0 {
		parts = append(parts, "timeout = "+emit.String(config.Timeout.String()))
	}
	if o.Expression = emit.Wrapped.Bracket("mcp.server(", parts, ")"); len(parts) == 1 && (server.BuiltIn || server.Name != "" && place.ConfigFile != "") {
		o.Expression = parts[0]
	}
	return o
}

// RecordedOrigin spells a server of which only the masked URL or command line is known.
func RecordedOrigin(target string) Origin {
	if strings.Contains(target, result.Masked) || strings.Contains(target, "://") && strings.ContainsAny(target, "?@") {
		return Origin{`mcp.server(secret("MCP_SERVER"))`, []string{"MCP_SERVER"}}
	}
	return Origin{Expression: `mcp.server(env("MCP_SERVER", ` + emit.String(target) + "))"}
}

// command keeps the process in the folder where the user started it, on which its arguments may depend.
func (o *Origin) command(place Place, command string, args []string) []string {
	if filepath.Base(command) != command {
		if below := (Place{Folder: "."}).relative(command); filepath.IsLocal(below) {
			if command = place.relative(command); !strings.Contains(command, "/") {
				command = "./" + command
			}
		}
	}
	words := []string{emit.String(command)}
	for i, arg := range args {
		words = append(words, o.word(place, fmt.Sprintf("MCP_ARG_%d", i+1), arg, false))
	}
	parts := []string{"command = " + emit.Wrapped.Bracket("[", words, "]")}
	if here := place.relative("."); here != "." {
		parts = append(parts, "cwd = "+emit.String(here))
	}
	return parts
}

func (o *Origin) word(place Place, variable, text string, suspect bool) string {
	if !suspect && place.Masker.Mask(text) == text {
		return emit.String(text)
	}
	return o.placeholder("secret", variable)
}

// settings writes no value, since a credential need not look like one. secret() is kept for those that do, as it masks the value everywhere.
func (o *Origin) settings(place Place, prefix string, names []string, values map[string]string) string {
	var items []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		reader, variable := "env", name
		if place.Masker.Mask(values[name]) != values[name] {
			reader = "secret"
		}
		if prefix != "" {
			variable = prefix + variableFor(name)
		}
		items = append(items, emit.String(name)+": "+o.placeholder(reader, variable))
	}
	return emit.Wrapped.Bracket("{", items, "}")
}

func variableFor(name string) string {
	return strings.ToUpper(unfitForName().ReplaceAllString(name, "_"))
}

func (o *Origin) placeholder(reader, variable string) string {
	o.Variables = append(o.Variables, variable)
	return reader + "(" + emit.String(variable) + ")"
}

// relative spells a path from the script's folder, or in full where it cannot be.
func (p Place) relative(path string) string {
	folder, _ := filepath.Abs(p.Folder)
	path, _ = filepath.Abs(path)
	if below, err := filepath.Rel(folder, path); err == nil {
		path = below
	}
	return filepath.ToSlash(path)
}
