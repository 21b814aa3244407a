package view

import (
	"strings"

	"mcpe2e/engine/result"
)

// ServerTables gives the table of the servers that a run connected to, if there were any.
func ServerTables(servers []result.Server) []Table {
	table := Table{Columns: []Column{{Title: "server"}, {Title: "product"}, {Title: "transport"}, {Title: "protocol"}, {Title: "target"}}}
	for _, server := range servers {
		table.add(name(server.Name), name(strings.TrimSpace(server.Product+" "+server.Version)),
			name(server.Transport), name(server.Protocol), plain(Brief(server.Target, 300)))
	}
	return filled(table)
}

func called(tool result.Tool) bool { return tool.Calls+tool.LoadCalls > 0 }

// ToolTables gives the table of the tools that a run called, if there were any. The times are
// of calls outside loads that succeeded.
func ToolTables(servers []result.Server) []Table {
	table := Table{Columns: append([]Column{{Title: "tool"}, {Title: "server"}}, numeric("calls", "errors", "p50", "p95", "calls under load")...)}
	for _, server := range servers {
		where := Span{}
		if len(servers) > 1 {
			where = name(server.Name)
		}
		for _, tool := range server.Tools {
			if called(tool) {
				table.add(name(tool.Name), where, plain(Count(tool.Calls)), plain(Count(tool.Errors)),
					plain(Latency(tool.P50Ms)), plain(Latency(tool.P95Ms)), plain(unlessZero(tool.LoadCalls)))
			}
		}
	}
	return filled(table)
}
