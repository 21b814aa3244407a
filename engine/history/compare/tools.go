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
	seen := map[result.ToolChange]bool{}
	for _, server := range servers {
		name := server.after.Name
		if (server.before.Tools == nil) != (server.after.Tools == nil) {
			c.note("the tools of %s are not compared: only one run listed them", name)
		}
		if server.before.Tools == nil || server.after.Tools == nil {
			continue
		}
		for _, found := range diffTools(server.before.Tools, server.after.Tools) {
			change := result.ToolChange{Server: name, Tool: found.Name, Message: found.Message, Breaking: found.Breaking}
			if seen[change] { // the same server, over another transport
				continue
			}
			seen[change] = true
			if c.Tools = append(c.Tools, change); change.Breaking {
				sentences = append(sentences, fmt.Sprintf("a breaking change in the tool %s of %s: %s", change.Tool, name, change.Message))
			}
		}
	}
	c.regress(sentences...)
}

const wasAdded = "was added"

// noteUncalled names the new tools that the run did not call as any of their server's identities.
func (c *comparer) noteUncalled(run *result.Run) {
	for _, coverage := range result.CoverageOf(run.Servers) {
		var names []string
		for i := range c.Tools {
			change := &c.Tools[i]
			if change.Message == wasAdded && slices.Contains(coverage.Names, change.Server) && slices.Contains(coverage.Tools.Missing, change.Tool) {
				change.Uncalled, names = true, append(names, change.Tool)
			}
		}
		if slices.Sort(names); len(names) > 0 {
			names = slices.Compact(names)
			c.note("%s has %s that no test called: %s", coverage.Name(), view.Plural(len(names), "new tool"), view.SomeNames(names, mostSentences))
		}
	}
}

// diffTools compares definitions where both reports hold them, and otherwise their digests.
func diffTools(before, after []result.Tool) []contract.Change {
	old, now := listedByName(before), listedByName(after)
	var changes []contract.Change
	var oldDefinitions, newDefinitions []json.RawMessage
	for _, was := range before {
		is, kept := now[was.Name]
		switch {
		case !was.Listed():
		case !kept:
			changes = append(changes, contract.Change{Name: was.Name, Message: "was removed", Breaking: true})
		case was.Definition != nil && is.Definition != nil:
			oldDefinitions, newDefinitions = append(oldDefinitions, was.Definition), append(newDefinitions, is.Definition)
		case digestOf(was) != digestOf(is):
			changes = append(changes, contract.Change{Name: was.Name, Message: "changed, and a report has no room for its definition, so the effect is unknown", Breaking: true})
		}
	}
	for _, is := range after {
		if _, had := old[is.Name]; is.Listed() && !had {
			changes = append(changes, contract.Change{Name: is.Name, Message: wasAdded})
		}
	}
	changes = append(changes, contract.DiffTools(oldDefinitions, newDefinitions)...)
	slices.SortStableFunc(changes, func(a, b contract.Change) int { return strings.Compare(a.Name, b.Name) })
	return changes
}

func listedByName(tools []result.Tool) map[string]result.Tool {
	listed := make(map[string]result.Tool, len(tools))
	for _, tool := range tools {
		if tool.Listed() {
			listed[tool.Name] = tool
		}
	}
	return listed
}

func digestOf(tool result.Tool) string {
	if tool.Definition == nil {
		return tool.Digest
	}
	return result.ToolDigest(tool.Definition)
}
