// Package contract says how what a server offers has changed, and which changes can break its callers.
// A change whose effect cannot be told counts as breaking.
package contract

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// Change is one difference.
type Change struct {
	// Name is that of the tool or prompt, or the resource's URI.
	Name string `json:"name"`
	// Message does not repeat the name: "was removed", `argument "sku" is now required`.
	Message  string `json:"message"`
	Breaking bool   `json:"breaking"`
}

// DiffTools compares two lists of tools, as servers send them. Their order does not matter, nor does that of
// any object's members. The changes are sorted by name.
func DiffTools(old, now []json.RawMessage) []Change {
	return diff(old, now, "name", (*item).toolMember)
}

// DiffPrompts is DiffTools for prompts.
func DiffPrompts(old, now []json.RawMessage) []Change {
	return diff(old, now, "name", (*item).promptMember)
}

// DiffResources is DiffTools for resources.
func DiffResources(old, now []json.RawMessage) []Change {
	return diff(old, now, "uri", (*item).resourceMember)
}

// DiffResourceTemplates is DiffTools for resource templates.
func DiffResourceTemplates(old, now []json.RawMessage) []Change {
	return diff(old, now, "uriTemplate", (*item).resourceMember)
}

// item gathers the changes of one tool, prompt or resource.
type item struct {
	name    string
	changes []Change
}

func (i *item) add(breaking bool, format string, args ...any) {
	i.changes = append(i.changes, Change{Name: i.name, Message: fmt.Sprintf(format, args...), Breaking: breaking})
}

func diff(old, now []json.RawMessage, key string, member func(i *item, name string, old, now gjson.Result)) (changes []Change) {
	parse := func(list []json.RawMessage) (parsed []gjson.Result) {
		for _, raw := range list {
			parsed = append(parsed, gjson.ParseBytes(raw))
		}
		return parsed
	}
	before, after := indexBy(key, parse(old)), indexBy(key, parse(now))
	for _, name := range keysOf(before, after) {
		i := &item{name: name}
		switch {
		case !after[name].Exists():
			i.add(true, "was removed")
		case !before[name].Exists():
			i.add(false, "was added")
		default:
			eachDifference(before[name], after[name], func(name string, old, now gjson.Result) { member(i, name, old, now) })
		}
		changes = append(changes, i.changes...)
	}
	return changes
}

func (i *item) toolMember(name string, old, now gjson.Result) {
	switch {
	case name == "inputSchema":
		compareSchemas(i, input, old, now)
	case name == "outputSchema" && old.IsObject() && now.IsObject():
		compareSchemas(i, output, old, now)
	case name == "outputSchema":
		i.add(old.IsObject(), "%s", describe("the output schema", old, now))
	case name == "annotations":
		eachDifference(old, now, func(hint string, was, is gjson.Result) {
			i.add(promises(hint, old) && !promises(hint, now), "%s", describe("the annotation "+hint, was, is))
		})
	case name == "execution":
		was, is := old.Get("taskSupport").Str, now.Get("taskSupport").Str
		i.add(was != is && is != "optional" && (is == "required" || was == "optional" || was == "required"), "%s", describe(name, old, now))
	default:
		i.add(false, "%s", describe("the "+name, old, now))
	}
}

// promises reports whether annotations give the assurance that a hint stands for, on which clients skip approvals or retry.
func promises(hint string, annotations gjson.Result) bool {
	readOnly, value := annotations.Get("readOnlyHint").Type == gjson.True, annotations.Map()[hint].Type
	switch hint {
	case "readOnlyHint", "idempotentHint":
		return readOnly || value == gjson.True
	case "destructiveHint":
		return readOnly || value == gjson.False
	case "openWorldHint":
		return value == gjson.False
	default:
		return false
	}
}

func (i *item) promptMember(name string, old, now gjson.Result) {
	if name != "arguments" {
		i.add(false, "%s", describe("the "+name, old, now))
		return
	}
	before, after := indexBy("name", old.Array()), indexBy("name", now.Array())
	for _, argument := range keysOf(before, after) {
		was, is := before[argument], after[argument]
		required := is.Get("required").Bool()
		switch {
		case !is.Exists():
			i.add(true, "argument %q was removed", argument)
		case !was.Exists() && required:
			i.add(true, "argument %q was added, and is required", argument)
		case !was.Exists():
			i.add(false, "argument %q was added", argument)
		default:
			eachDifference(was, is, func(member string, old, now gjson.Result) {
				i.add(member == "required" && required, "argument %q: %s", argument, describe(member, old, now))
			})
		}
	}
}

func (i *item) resourceMember(name string, old, now gjson.Result) {
	i.add(name == "mimeType" && old.Exists(), "%s", describe("the "+name, old, now))
}

func indexBy(key string, items []gjson.Result) map[string]gjson.Result {
	index := map[string]gjson.Result{}
	for _, item := range items {
		index[item.Get(key).String()] = item
	}
	return index
}

func keysOf(a, b map[string]gjson.Result) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

// eachDifference visits the members in which two objects differ. A null one is as good as absent.
func eachDifference(old, now gjson.Result, visit func(name string, old, now gjson.Result)) {
	before, after := old.Map(), now.Map()
	for _, name := range keysOf(before, after) {
		if was, is := before[name], after[name]; !equal(was, is) && (was.Type != gjson.Null || is.Type != gjson.Null) {
			visit(name, was, is)
		}
	}
}

func equal(a, b gjson.Result) bool {
	switch {
	case a.IsObject() && b.IsObject():
		return maps.EqualFunc(a.Map(), b.Map(), equal)
	case a.IsArray() && b.IsArray():
		return slices.EqualFunc(a.Array(), b.Array(), equal)
	case a.Type == gjson.Number && b.Type == gjson.Number:
		return compareNumbers(a, b) == 0
	default:
		return a.Exists() == b.Exists() && a.Type == b.Type && a.Type != gjson.JSON && a.Str == b.Str
	}
}

func describe(what string, old, now gjson.Result) string {
	switch {
	case !old.Exists():
		return fmt.Sprintf("%s is now %s", what, show(now))
	case !now.Exists():
		return fmt.Sprintf("%s, which was %s, is gone", what, show(old))
	default:
		return fmt.Sprintf("%s changed from %s to %s", what, show(old), show(now))
	}
}

func show(value gjson.Result) string { return result.Shorten(value.Get("@ugly").Raw, 120) }
