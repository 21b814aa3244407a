package runner

import (
	"maps"
	"slices"
	"sync"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/result/stats"
)

// The most that the ledger keeps of a server.
const (
	mostTools       = 2000
	mostTimesOfTool = 10_000
	longestToolJSON = 64 << 10
)

// ledger records each server that answered, the tools that it listed, and the calls that they got.
type ledger struct {
	mu      sync.Mutex
	entries map[serverKey]*ledgerEntry
}

// serverKey leaves out the target: two that differ only in a port or a state file are one server to a reader.
type serverKey struct{ name, product, version, transport, protocol string }

type ledgerEntry struct {
	server result.Server
	listed bool
	tools  map[string]*toolEntry
}

type toolEntry struct {
	result.Tool
	timesMs []float64
}

// noteSession reports a server at first sight. session is nil for one that did not answer.
func (l *ledger) noteSession(stream *result.Stream, connection *Connection, session *wire.Session) {
	if session == nil {
		return
	}
	server := result.Server{
		Name: connection.Label, Product: result.Shorten(session.Name, longestValue), Version: result.Shorten(session.Version, longestValue),
		Transport: session.Transport, Protocol: session.Protocol, Target: connection.Server.Config.Target(),
	}
	if connection.Server.BuiltIn {
		server.Target = "mcpe2e demo"
	}
	connection.entry.Store(l.adopt(stream, server))
}

// adopt gives a server's entry, or nil past the limit. It takes over the tools that a worker saw listed.
func (l *ledger) adopt(stream *result.Stream, server result.Server) *ledgerEntry {
	key, listed := serverKey{server.Name, server.Product, server.Version, server.Transport, server.Protocol}, server.Tools
	server.Tools = nil
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.entries[key]
	if entry == nil && len(l.entries) < mostServers {
		if l.entries == nil {
			l.entries = map[serverKey]*ledgerEntry{}
		}
		entry = &ledgerEntry{server: server, tools: map[string]*toolEntry{}}
		l.entries[key] = entry
		stream.Emit(result.Event{Type: result.ServerSeen, Server: &server})
	}
	if entry != nil && listed != nil {
		entry.listed = true
		for _, tool := range listed {
			entry.tool(tool.Name).Definition = tool.Definition
		}
	}
	return entry
}

// tool gives a scratch entry past the limit.
func (e *ledgerEntry) tool(name string) *toolEntry {
	tool := e.tools[name]
	if tool == nil {
		if tool = (&toolEntry{Tool: result.Tool{Name: result.Shorten(name, longestValue)}}); len(e.tools) < mostTools {
			e.tools[name] = tool
		}
	}
	return tool
}

// noteTools takes the list that a connection has, before it closes. Lists add up, since what a
// server offers may depend on the account or on the client's capabilities.
func (l *ledger) noteTools(connection *Connection) {
	entry := connection.entry.Load()
	tools, listed := connection.Client.ListedTools()
	if entry == nil || !listed {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.listed = true
	for _, listed := range tools {
		if tool := entry.tool(listed.Name); tool.Definition == nil && len(listed.Raw) <= longestToolJSON {
			tool.Definition = listed.Raw
		}
	}
}

// note counts a call outside a load.
func (l *ledger) note(call Called) {
	if call.ToolOn == nil || call.ToolOn.entry.Load() == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	tool := call.ToolOn.entry.Load().tool(call.Name)
	tool.Calls++
	if call.Kind != "" {
		tool.Errors++
	} else if len(tool.timesMs) < mostTimesOfTool {
		tool.timesMs = append(tool.timesMs, result.Ms(call.Took))
	}
}

// noteLoad credits a load's calls to those of its servers that list each tool.
func (l *ledger) noteLoad(servers []*ledgerEntry, report *result.Load) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range servers {
		for name, figures := range report.Tools {
			entry.tool(name).LoadCalls += figures.Count
		}
	}
}

// report emits each server again, with its tools.
func (l *ledger) report(stream *result.Stream) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range l.entries {
		if !entry.listed {
			continue
		}
		server := entry.server
		server.Tools = []result.Tool{}
		for _, name := range slices.Sorted(maps.Keys(entry.tools)) {
			tool := entry.tools[name]
			if len(tool.timesMs) > 0 {
				tool.P50Ms, tool.P95Ms = new(stats.Percentile(tool.timesMs, 50)), new(stats.Percentile(tool.timesMs, 95))
			}
			if tool.Definition != nil || tool.Calls > 0 {
				server.Tools = append(server.Tools, tool.Tool)
			}
		}
		stream.Emit(result.Event{Type: result.ServerSeen, Server: &server})
	}
}
