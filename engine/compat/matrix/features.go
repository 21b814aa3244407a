package matrix

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// feature is a part of the protocol that a sample or a list can exercise. An exchange that worked
// shows it by having the method, and a value at the path in its response if there is a path.
type feature struct{ name, method, path string }

var features = []feature{
	{"listing tools", "tools/list", "result.tools.0"},
	{"listing resources", "resources/list", "result.resources.0"},
	{"listing prompts", "prompts/list", "result.prompts.0"},
	{"a list in pages", "/list", "result.nextCursor"},
	{"calling a tool", "tools/call", ""},
	{"structured content", "tools/call", "result.structuredContent"},
	{"image content", "tools/call", `result.content.#(type=="image")`},
	{"audio content", "tools/call", `result.content.#(type=="audio")`},
	{"embedded resources", "tools/call", `result.content.#(type=="resource")`},
	{"resource links", "tools/call", `result.content.#(type=="resource_link")`},
	{"setting the log level", "logging/setLevel", ""},
	{"log messages", "notifications/message", ""},
	{"progress", "notifications/progress", ""},
	{"notice of a changed list", "/list_changed", ""},
}

func featuresOf(trace []result.Exchange) (names []string) {
	for _, f := range features {
		if slices.ContainsFunc(trace, func(e result.Exchange) bool {
			return e.Error == "" && strings.HasSuffix(e.Method, f.method) && (f.path == "" || gjson.Get(e.Response, f.path).Type != gjson.Null)
		}) {
			names = append(names, f.name)
		}
	}
	return names
}

// Exercised is a feature, transport or revision, and the servers on which it worked.
type Exercised struct {
	Feature string
	Servers []string
}

// Exercised lists every transport and feature, even those with no server, and the revisions that were spoken.
// Only direct results count, since a gateway answers for itself.
func (m *Matrix) Exercised() (rows []Exercised) {
	add := func(name string, has func(*Result) bool) {
		row := Exercised{Feature: name}
		for _, r := range m.Results {
			if r.Gateway == "" && r.Started() && has(r) && !slices.Contains(row.Servers, r.Server) {
				row.Servers = append(row.Servers, r.Server)
			}
		}
		rows = append(rows, row)
	}
	for _, transport := range []string{"stdio", "http", "sse", "websocket"} {
		add("transport "+transport, func(r *Result) bool { return r.Transport == transport })
	}
	var revisions []string
	for _, r := range m.Results {
		if r.Gateway == "" && r.Protocol != "" {
			revisions = append(revisions, r.Protocol)
		}
	}
	slices.Sort(revisions)
	for _, revision := range slices.Compact(revisions) {
		add("revision "+revision, func(r *Result) bool { return r.Protocol == revision })
	}
	for _, f := range features {
		add(f.name, func(r *Result) bool { return slices.Contains(r.Features, f.name) })
	}
	return rows
}
