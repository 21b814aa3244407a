package contract

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/schema"
)

// This file finds changes that act at a distance: through a reference in a place whose direction
// is not followed, such as "not", or through the other branches of a oneOf.

// The bounds on the work of proving that branches exclude each other.
const (
	mostBranches = 200
	deepestTag   = 3
)

// probe reports whether a comparison finds any change in which values are valid, without listing it.
// It starts afresh, because a definition that was compared in one place may act the other way in another.
func (c *comparison) probe(compare func(*comparison)) bool {
	if c.probing {
		compare(c) // What this finds counts towards the outer probe.
		return false
	}
	p := &comparison{item: &item{}, side: c.side, oldRoot: c.oldRoot, nowRoot: c.nowRoot, followed: map[[2]string]bool{}, count: c.count, probing: true}
	compare(p)
	c.count = p.count
	return p.affected
}

// referentsChanged reports whether anything changed that a keyword's value refers to.
func (c *comparison) referentsChanged(keyword string, value gjson.Result) bool {
	references := referencesIn(keyword, value)
	if len(references) == 0 || isAnnotation(keyword) {
		return false
	}
	return c.probe(func(p *comparison) {
		for _, reference := range references {
			if key := [2]string{"", reference}; !p.followed[key] {
				p.followed[key] = true
				p.compareReferent(reference)
			}
		}
	})
}

func (c *comparison) compareReferent(reference string) {
	if old, now := schema.Resolve(c.oldRoot, reference), schema.Resolve(c.nowRoot, reference); old.Exists() || now.Exists() {
		c.compare("", old, now)
		return
	}
	// An anchor or an $id may be on any definition, and an anchor anywhere else too.
	before, after := c.oldRoot.Map(), c.nowRoot.Map()
	c.affected = c.affected || !equal(before["$defs"], after["$defs"]) || !equal(before["definitions"], after["definitions"])
	if strings.HasPrefix(reference, "#") {
		c.compare("", c.oldRoot, c.nowRoot)
	}
}

func referencesIn(keyword string, value gjson.Result) (references []string) {
	if value.Type == gjson.String && slices.Contains([]string{"$ref", "$dynamicRef", "$recursiveRef"}, keyword) {
		return []string{value.Str}
	}
	if value.Type == gjson.JSON {
		for name, member := range value.ForEach {
			references = append(references, referencesIn(name.Str, member)...)
		}
	}
	return references
}

// mayOverlap reports whether a change to the branches of a oneOf may break callers in a way that no one branch shows:
// an argument may now fit two branches, or an output that fitted two may now be sent.
func (c *comparison) mayOverlap(old, now []gjson.Result) bool {
	if c.probing || !c.probe(func(p *comparison) { p.compareBranches("", old, now) }) {
		return false
	}
	root, branches := c.nowRoot, now
	if c.side == output {
		root, branches = c.oldRoot, old
	}
	if len(branches) > mostBranches {
		return true
	}
	var earlier []keywords
	for _, branch := range branches {
		resolved := resolve(root, branch)
		if slices.ContainsFunc(earlier, func(other keywords) bool { return !exclusive(root, resolved, other, 0) }) {
			return true
		}
		earlier = append(earlier, resolved)
	}
	return false
}

// exclusive reports whether it is certain that no value fits both schemas.
func exclusive(root gjson.Result, a, b keywords, depth int) bool {
	switch {
	case shareNone(withIntegers(a["type"]), withIntegers(b["type"])), shareNone(constants(a), constants(b)):
		return true
	case depth == deepestTag, a["type"].Str != "object" && b["type"].Str != "object":
		return false
	default:
		return requiresWhatIsRefused(root, a, b, depth) || requiresWhatIsRefused(root, b, a, depth)
	}
}

// requiresWhatIsRefused reports whether a requires a property that b either forbids or wants other values for.
func requiresWhatIsRefused(root gjson.Result, a, b keywords, depth int) bool {
	ofA, ofB := a["properties"].Map(), b["properties"].Map()
	return slices.ContainsFunc(a["required"].Array(), func(name gjson.Result) bool {
		if other, declared := ofB[name.Str]; declared {
			return exclusive(root, resolve(root, ofA[name.Str]), resolve(root, other), depth+1)
		}
		return b["additionalProperties"].Type == gjson.False && !b["patternProperties"].Exists()
	})
}

// constants returns the only values that a schema allows, or nothing if it does not list them.
func constants(of keywords) []gjson.Result {
	if constant := of["const"]; constant.Exists() {
		return []gjson.Result{constant}
	}
	return of["enum"].Array()
}

// shareNone is false for an empty list, which stands for no restriction.
func shareNone(a, b []gjson.Result) bool {
	return len(a) > 0 && len(b) > 0 && !slices.ContainsFunc(a, func(value gjson.Result) bool { return !lacks(b, []gjson.Result{value}) })
}
