package compare

import (
	"encoding/json"
	"fmt"
	"slices"

	"mcpe2e/engine/contract"
	"mcpe2e/engine/result"
)

// serverPair is a server in both runs.
type serverPair struct{ before, after *result.Server }

// pairServers matches by name, and among several of one name by how they were reached.
func pairServers(before, after []result.Server) (pairs []serverPair) {
	paired := map[*result.Server]bool{}
	for _, alike := range []func(a, b *result.Server) bool{
		func(a, b *result.Server) bool {
			return a.Transport == b.Transport && a.Protocol == b.Protocol && a.Product == b.Product && a.Version == b.Version
		},
		func(a, b *result.Server) bool { return a.Transport == b.Transport && a.Protocol == b.Protocol },
		func(_, _ *result.Server) bool { return true },
	} {
		for i := range after {
			for j := range before {
				if a, b := &before[j], &after[i]; !paired[a] && !paired[b] && a.Name == b.Name && alike(a, b) {
					pairs, paired[a], paired[b] = append(pairs, serverPair{a, b}), true, true
				}
			}
		}
	}
	return pairs
}

func (c *comparer) compareTools(servers []serverPair) {
	var sentences []string
	for _, server := range servers {
		name := server.after.Name
		if (server.before.Tools == nil) != (server.after.Tools == nil) {
			c.note("the tools of %s are not compared: only one run listed them", name)
		}
		if server.before.Tools == nil || server.after.Tools == nil {
			continue
		}
		for _, found := range contract.DiffTools(definitions(server.before), definitions(server.after)) {
			change := result.ToolChange{Server: name, Tool: found.Name, Message: found.Message, Breaking: found.Breaking}
			if slices.Contains(c.Tools, change) { // the same server, over another transport
				continue
			}
			if c.Tools = append(c.Tools, change); change.Breaking {
				sentences = append(sentences, fmt.Sprintf("a breaking change in the tool %s of %s: %s", change.Tool, name, change.Message))
			}
		}
	}
	c.regress(sentences...)
}

func definitions(server *result.Server) (listed []json.RawMessage) {
	for _, tool := range server.Tools {
		if tool.Definition != nil {
			listed = append(listed, tool.Definition)
		}
	}
	return listed
}
