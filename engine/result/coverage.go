package result

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpe2e/engine/text/lazy"
)

// Inventory holds the names of the things of one kind that a server offers, and of those that a run used.
type Inventory struct {
	// Listed is nil if the run never saw the list.
	Listed []string `json:"listed,omitzero"`
	Used   []string `json:"used,omitempty"`
}

// Join returns the union of two inventories, sorted. It shares no memory with them.
func (u Inventory) Join(other Inventory) Inventory {
	joined := Inventory{union(u.Listed, other.Listed), union(u.Used, other.Used)}
	if joined.Listed == nil && (u.Listed != nil || other.Listed != nil) {
		joined.Listed = []string{}
	}
	return joined
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Share says how many of the things of one kind a run used.
type Share struct {
	Used int `json:"used"`
	// Total is nil if the server may have such things, and the run never saw their list.
	Total   *int     `json:"total"`
	Missing []string `json:"missing,omitempty"`
}

// Empty reports whether the server is known to have none.
func (s Share) Empty() bool { return s.Total != nil && *s.Total == 0 }

// share counts an inventory. offered says whether the server may have things that it was not asked to list.
func (u Inventory) share(offered bool) Share {
	u = u.Join(Inventory{})
	if u.Listed == nil && (offered || len(u.Used) > 0) {
		return Share{Used: len(u.Used)}
	}
	share := Share{Total: new(len(u.Listed))}
	for _, name := range u.Listed {
		if _, used := slices.BinarySearch(u.Used, name); used {
			share.Used++
		} else {
			share.Missing = append(share.Missing, name)
		}
	}
	return share
}

// Coverage says how much of one server a run used, with all its identities and transports combined.
type Coverage struct {
	// Names are those of the entries of Run.Servers that were combined.
	Names   []string `json:"names"`
	Product string   `json:"product"`
	// Tools counts every call. Succeeded, Refused, Arguments and EnumValues cover the tools that were called outside loads.
	Tools      Share `json:"tools"`
	Succeeded  Share `json:"succeeded"`
	Refused    Share `json:"refused"`
	Arguments  Share `json:"arguments"`
	EnumValues Share `json:"enum_values"`
	Prompts    Share `json:"prompts"`
	Resources  Share `json:"resources"`
	Templates  Share `json:"templates"`
}

// Name returns the server's names as one.
func (c Coverage) Name() string { return strings.Join(c.Names, ", ") }

// CoverageOf returns the coverage of each distinct server. Entries are one server if they
// report the same product and have the same name or the same target.
func CoverageOf(servers []Server) (all []Coverage) {
	for rest := slices.Clone(servers); len(rest) > 0; {
		group := []Server{rest[0]}
		rest = rest[1:]
		for i := 0; i < len(group); i++ {
			rest = slices.DeleteFunc(rest, func(other Server) bool {
				same := other.Product == group[i].Product && (other.Name == group[i].Name || other.Target != "" && other.Target == group[i].Target)
				if same {
					group = append(group, other)
				}
				return same
			})
		}
		all = append(all, combine(group))
	}
	slices.SortStableFunc(all, func(a, b Coverage) int { return cmp.Compare(a.Name(), b.Name()) })
	return all
}

func combine(servers []Server) Coverage {
	var names, declared []string
	var tools toolUsage
	var prompts, resources, templates Inventory
	for _, server := range servers {
		names, declared = append(names, server.Name), append(declared, server.Capabilities...)
		if server.Capabilities == nil { // An older report does not say.
			declared = append(declared, "tools")
		}
		tools.add(server)
		prompts, resources, templates = prompts.Join(server.Prompts), resources.Join(server.Resources), templates.Join(server.Templates)
	}
	for _, template := range templates.Listed {
		pattern := templatePattern(template)
		if slices.ContainsFunc(resources.Used, func(uri string) bool { return pattern.MatchString(uri) && !slices.Contains(resources.Listed, uri) }) {
			templates.Used = append(templates.Used, template)
		}
	}
	return Coverage{
		Names: union(names, nil), Product: servers[0].Product,
		Tools: tools.called.share(slices.Contains(declared, "tools")), Succeeded: tools.succeeded.share(false), Refused: tools.refused.share(false),
		Arguments: tools.arguments.share(false), EnumValues: tools.values.share(false),
		Prompts:   prompts.share(slices.Contains(declared, "prompts")),
		Resources: resources.share(slices.Contains(declared, "resources")), Templates: templates.share(slices.Contains(declared, "resources")),
	}
}

// toolUsage collects what was done with the tools of a server's entries.
type toolUsage struct{ called, succeeded, refused, arguments, values Inventory }

func (t *toolUsage) add(server Server) {
	if server.Tools != nil && t.called.Listed == nil {
		t.called.Listed = []string{}
	}
	for _, tool := range server.Tools {
		// A call by an identity that is not offered the tool tests the server's access rules, and not the tool.
		if !tool.Listed() {
			continue
		}
		t.called.note(tool.Name, tool.Calls+tool.LoadCalls > 0)
		if tool.Calls == 0 {
			continue
		}
		t.succeeded.note(tool.Name, tool.Calls > tool.Errors)
		if server.Capabilities != nil { // An older report does not count refusals.
			t.refused.note(tool.Name, tool.Refusals > 0)
		}
		for _, name := range tool.Arguments.Listed {
			t.arguments.note(tool.Name+"."+name, slices.Contains(tool.Arguments.Used, name))
		}
		for _, name := range tool.EnumValues.Listed {
			t.values.note(tool.Name+"."+name, slices.Contains(tool.EnumValues.Used, name))
		}
	}
}

func (u *Inventory) note(name string, used bool) {
	if u.Listed = append(u.Listed, name); used {
		u.Used = append(u.Used, name)
	}
}

// templatePart matches an expression of a URI template, or the text between two.
var templatePart = lazy.Regexp(`\{[^{}]+\}|[^{]+|\{`)

// templatePattern matches the URIs that a template of RFC 6570 can expand to.
// It also accepts values that are not escaped, as servers do.
func templatePattern(template string) *regexp.Regexp {
	return regexp.MustCompile("^" + templatePart().ReplaceAllStringFunc(strings.ToValidUTF8(template, "?"), func(part string) string {
		switch {
		case part[0] != '{' || len(part) == 1:
			return regexp.QuoteMeta(part)
		case strings.ContainsAny(part[1:2], "#./;?&"):
			return "(?:" + regexp.QuoteMeta(part[1:2]) + ".*)?"
		case part[1] == '+' || strings.HasSuffix(part, "*}"):
			return ".+"
		default:
			return "[^/]+"
		}
	}) + "$")
}

// CoverageGate requires that the run called at least this share of each server's tools.
// It returns nil if no test ran, since such a run cannot pass.
func (r *Run) CoverageGate(least float64) *Gate {
	if r.Summary.Total == r.Summary.Skipped {
		return nil
	}
	gate := &Gate{Name: "min-coverage", Additional: true}
	measured := slices.DeleteFunc(CoverageOf(r.Servers), func(c Coverage) bool { return c.Tools.Empty() })
	if len(measured) == 0 {
		gate.Message = "there is no coverage: no test reached a server that has tools"
		return gate
	}
	if at := slices.IndexFunc(measured, func(c Coverage) bool { return c.Tools.Total == nil }); at >= 0 {
		gate.Message = "there is no coverage of " + measured[at].Name() + ": no test listed or called its tools"
		return gate
	}
	percent := func(c Coverage) float64 { return 100 * float64(c.Tools.Used) / float64(*c.Tools.Total) }
	lowest, verb := slices.MinFunc(measured, func(a, b Coverage) int { return cmp.Compare(percent(a), percent(b)) }), "is below"
	if gate.Passed = reaches(lowest.Tools.Used, *lowest.Tools.Total, least); gate.Passed {
		verb = "reaches"
	}
	gate.Message = fmt.Sprintf("the coverage of %.4g%% (%d of %d tools of %s) %s the minimum of %.4g%%",
		percent(lowest), lowest.Tools.Used, *lowest.Tools.Total, lowest.Name(), verb, least*100)
	if !gate.Passed && r.Selection.Shard.Count > 1 {
		gate.Message += "; a shard has only some of the tests, so give --min-coverage to mcpe2e report"
	}
	return gate
}
