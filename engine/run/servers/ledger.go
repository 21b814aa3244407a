package servers

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/result/stats"
)

// The most that the ledger keeps of a server. Of a listed tool past these limits it keeps
// the name and a digest, so that a baseline still sees it change or disappear.
const (
	maxTools         = 2000
	maxTimesPerTool  = 10_000
	maxToolJSONBytes = 64 << 10
)

// Ledger records each server that answered, the tools that it listed, and the calls that they got.
type Ledger struct {
	emit func(result.Event)

	mu      sync.Mutex
	entries map[serverKey]*Entry
	// unreached holds the names of the servers whose handshake has failed.
	unreached []string
}

// serverKey leaves out the target: two that differ only in a port or a state file are one server to a reader.
type serverKey struct{ name, product, version, transport, protocol string }

// Entry is what the ledger holds of one server.
type Entry struct {
	server result.Server
	listed bool
	tools  map[string]*toolEntry
	// definitions counts the tools whose definitions are kept whole.
	definitions                   int
	prompts, resources, templates result.Inventory
}

type toolEntry struct {
	result.Tool
	timesMs []float64
	// declared is read from the schema at the first call.
	declared *schema.Names
	sent     schema.Names
}

// NoteSession reports the connection's server the first time that it is seen. session is nil if it did not answer.
func (c *Connection) NoteSession(session *wire.Session) {
	target := c.Server.Config.Target()
	if c.Server.BuiltIn {
		target = "mcpe2e demo"
	}
	if session == nil {
		c.ledger.noteUnreached(result.Address{Name: c.Label, Target: target})
		return
	}
	server := result.Server{
		Name: c.Label, Product: result.Shorten(session.Name, result.LongestValue), Version: result.Shorten(session.Version, result.LongestValue),
		Transport: session.Transport, Protocol: session.Protocol, Target: target,
	}
	c.entry.Store(c.ledger.adopt(server, session))
}

func (l *Ledger) noteUnreached(address result.Address) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.unreached) < Most && !slices.Contains(l.unreached, address.Name) {
		l.unreached = append(l.unreached, address.Name)
		l.emit(result.Event{Type: result.ServerUnreached, Address: &address})
	}
}

// Adopt returns a server's entry, or nil past the limit. It takes over the tools that a worker saw listed.
func (l *Ledger) Adopt(server result.Server) *Entry { return l.adopt(server, nil) }

// adopt reads the session, which may be nil, only for a new entry, since a load may open one for every iteration.
func (l *Ledger) adopt(server result.Server, session *wire.Session) *Entry {
	key, listed := serverKey{server.Name, server.Product, server.Version, server.Transport, server.Protocol}, server.Tools
	server.Tools = nil
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.entries[key]
	if entry == nil && len(l.entries) < Most {
		if session != nil {
			server.Capabilities = capabilitiesOf(session)
		}
		entry = &Entry{server: server, tools: map[string]*toolEntry{}}
		l.entries[key] = entry
		l.emit(result.Event{Type: result.ServerSeen, Server: new(server)})
	}
	if entry != nil && listed != nil {
		entry.listed = true
		for _, tool := range listed {
			if tool.Listed() {
				entry.list(tool.Name, tool.Definition, tool.Digest)
			}
		}
	}
	return entry
}

// tool returns a scratch entry past the limit.
func (e *Entry) tool(name string) *toolEntry {
	tool := e.tools[name]
	if tool == nil {
		if tool = (&toolEntry{Tool: result.Tool{Name: result.Shorten(name, result.LongestValue)}}); len(e.tools) < maxTools {
			e.tools[name] = tool
		}
	}
	return tool
}

// list records that the server lists a tool. digest is used where there is no definition.
func (e *Entry) list(name string, definition []byte, digest string) {
	tool := e.tool(name)
	e.tools[name] = tool
	switch {
	case tool.Listed():
	case definition == nil:
		tool.Digest = digest
	case e.definitions < maxTools && len(definition) <= maxToolJSONBytes:
		tool.Definition = definition
		e.definitions++
	default:
		tool.Digest = result.ToolDigest(definition)
	}
}

// noteTools takes the list that a connection has, before it closes. Lists add up, since what a
// server offers may depend on the account or on the client's capabilities.
func (c *Connection) noteTools() {
	l, entry := c.ledger, c.Entry()
	tools, listed := c.Client.ListedTools()
	if entry == nil || !listed {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.listed = true
	for _, listed := range tools {
		entry.list(listed.Name, listed.Raw, "")
	}
}

// NoteCall counts a call of a tool outside a load. kind is "" if it succeeded.
func (c *Connection) NoteCall(name string, took time.Duration, kind result.Kind) {
	l, entry := c.ledger, c.Entry()
	if entry == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	tool := entry.tool(name)
	tool.Calls++
	if kind == result.KindToolError || kind == result.KindRPCError {
		tool.Refusals++
	}
	if kind != "" {
		tool.Errors++
	} else if len(tool.timesMs) < maxTimesPerTool {
		tool.timesMs = append(tool.timesMs, result.Ms(took))
	}
}

// NoteLoad credits a load's calls to those of its servers that list each tool.
func (l *Ledger) NoteLoad(servers []*Entry, report *result.Load) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range servers {
		for name, figures := range report.Tools {
			entry.tool(name).LoadCalls += figures.Count
		}
	}
}

// Report emits each server again, with its tools and what else was listed or used.
func (l *Ledger) Report() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range l.entries {
		server := entry.server
		server.Prompts, server.Resources, server.Templates = reported(entry.prompts), reported(entry.resources), reported(entry.templates)
		if !entry.listed {
			if !reflect.DeepEqual(server, entry.server) {
				l.emit(result.Event{Type: result.ServerSeen, Server: &server})
			}
			continue
		}
		server.Tools = []result.Tool{}
		for _, name := range slices.Sorted(maps.Keys(entry.tools)) {
			tool := entry.tools[name]
			if len(tool.timesMs) > 0 {
				tool.P50Ms, tool.P95Ms = new(stats.Percentile(tool.timesMs, 50)), new(stats.Percentile(tool.timesMs, 95))
			}
			tool.Arguments, tool.EnumValues = reportedInputs(tool.declared, tool.sent)
			if tool.Listed() || tool.Calls > 0 {
				server.Tools = append(server.Tools, tool.Tool)
			}
		}
		l.emit(result.Event{Type: result.ServerSeen, Server: &server})
	}
}
