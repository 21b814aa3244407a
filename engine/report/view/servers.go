package view

import (
	"slices"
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

// Coverage says of each server that listed its tools how many were called, and names at most
// limit of the others. The tone is Good where there are no others.
func Coverage(servers []result.Server, limit int) (sentences []Span) {
	for _, server := range servers[:min(len(servers), TableRows)] {
		listed := slices.DeleteFunc(slices.Clone(server.Tools), func(tool result.Tool) bool { return !tool.Listed() })
		if len(listed) == 0 {
			continue
		}
		total := len(listed)
		uncalled := slices.DeleteFunc(listed, called)
		sentence := Span{Brief(server.Name, 120) + ": " + Count(total-len(uncalled)) + " of " + Plural(total, "tool") + " called", Good}
		var names []string
		for _, tool := range uncalled[:min(len(uncalled), limit)] {
			names = append(names, Brief(tool.Name, 60))
		}
		if len(names) > 0 {
			sentence = plain(sentence.Text + "; no test called " + strings.Join(names, ", "))
		}
		if more := len(uncalled) - limit; more > 0 {
			sentence.Text += " and " + Count(more) + " more"
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}
