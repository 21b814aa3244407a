package compare

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/contract"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// serverPair is a server in both runs.
type serverPair struct{ before, after *result.Server }

// pairServers matches by name, and among several of one name by how they were reached.
// Where the same tests met one server under a new name, as at a preview's URL, it is taken for the old.
func (c *comparer) pairServers(before, after []result.Server) (pairs []serverPair) {
	gone, added := namesOnlyIn(before, after), namesOnlyIn(after, before)
	renamed := len(gone) == 1 && len(added) == 1 && !c.partial
	if renamed {
		c.note("the server %s is compared with the baseline's %s", added[0], gone[0])
	} else if len(gone) > 0 {
		c.note("tools and latency are not compared for the servers that only the baseline has: %s", view.Brief(strings.Join(gone, ", "), longestDetail))
	}
	same := func(a, b *result.Server) bool {
		return a.Name == b.Name || renamed && a.Name == gone[0] && b.Name == added[0]
	}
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
				if a, b := &before[j], &after[i]; !paired[a] && !paired[b] && same(a, b) && alike(a, b) {
					pairs, paired[a], paired[b] = append(pairs, serverPair{a, b}), true, true
				}
			}
		}
	}
	return pairs
}

func namesOnlyIn(servers, others []result.Server) (names []string) {
	for _, server := range servers {
		if !slices.Contains(names, server.Name) && !slices.ContainsFunc(others, func(other result.Server) bool { return other.Name == server.Name }) {
			names = append(names, server.Name)
		}
	}
	return names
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
