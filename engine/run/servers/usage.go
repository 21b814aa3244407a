package servers

import (
	"slices"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// maxNames bounds the prompts, the resources and the templates that the ledger keeps of a server.
const maxNames = 2000

// capabilitiesOf returns which of tools, prompts and resources a session declares. The result is never nil.
func capabilitiesOf(session *wire.Session) []string {
	return slices.DeleteFunc([]string{"tools", "prompts", "resources"}, func(name string) bool {
		return jsonrpc.IsAbsent(jsonrpc.Get(session.Capabilities, name))
	})
}

// NoteExchange records what a request listed, used or sent. Loads trace no requests, so it costs them nothing.
func (c *Connection) NoteExchange(exchange wire.Exchange) {
	entry := c.Entry()
	switch {
	case entry == nil || exchange.FromServer:
		return
	case exchange.Method == "tools/call":
		c.noteArguments(entry, exchange)
		return
	case exchange.Error != "":
		return
	}
	listed := func(path string) []string {
		names := []string{}
		for _, name := range gjson.GetBytes(exchange.Response, path).Array() {
			names = append(names, name.Str)
		}
		return names
	}
	switch exchange.Method {
	case "prompts/list":
		c.ledger.addNames(&entry.prompts.Listed, listed("result.prompts.#.name"))
	case "resources/list":
		c.ledger.addNames(&entry.resources.Listed, listed("result.resources.#.uri"))
	case "resources/templates/list":
		c.ledger.addNames(&entry.templates.Listed, listed("result.resourceTemplates.#.uriTemplate"))
	case "prompts/get":
		c.ledger.addNames(&entry.prompts.Used, []string{exchange.Name})
	case "resources/read":
		c.ledger.addNames(&entry.resources.Used, []string{exchange.Name})
	}
}

func (c *Connection) noteArguments(entry *Entry, exchange wire.Exchange) {
	listed := c.Client.ListedTool(exchange.Name)
	if listed == nil {
		return
	}
	l := c.ledger
	l.mu.Lock()
	tool := entry.tool(exchange.Name)
	if tool.declared == nil {
		tool.declared = new(listed.Input().Declared())
	}
	declared := tool.declared
	l.mu.Unlock()
	sent := declared.SentIn(jsonrpc.Get(jsonrpc.Get(exchange.Request, "params"), "arguments"))
	l.addNames(&tool.sent.Arguments, sent.Arguments)
	l.addNames(&tool.sent.EnumValues, sent.EnumValues)
}

// addNames adds to a sorted set of the ledger, which is not nil afterwards.
func (l *Ledger) addNames(set *[]string, names []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if *set == nil {
		*set = []string{}
	}
	for _, name := range names {
		if at, found := slices.BinarySearch(*set, name); !found && len(*set) < maxNames {
			*set = slices.Insert(*set, at, name)
		}
	}
}

// reported returns a copy of an inventory that is fit for a report.
func reported(usage result.Inventory) result.Inventory {
	usage = usage.Join(result.Inventory{})
	for _, names := range [][]string{usage.Listed, usage.Used} {
		for i, name := range names {
			names[i] = result.Shorten(name, result.LongestValue)
		}
	}
	return usage
}

// reportedInputs returns the usage of a tool's arguments and of their enum values.
func reportedInputs(declared *schema.Names, sent schema.Names) (arguments, values result.Inventory) {
	if declared == nil {
		return arguments, values
	}
	return reported(result.Inventory{Listed: declared.Arguments, Used: sent.Arguments}), reported(result.Inventory{Listed: declared.EnumValues, Used: sent.EnumValues})
}
