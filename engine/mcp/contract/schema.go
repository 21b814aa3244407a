package contract

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// side says who writes the values of a schema, and is the word for its members.
type side string

const (
	input  side = "argument"
	output side = "output field"
)

// effect is what a change does to the set of valid values.
type effect int

const (
	neither effect = 0
	narrows effect = 1
	widens  effect = 2
	both           = narrows | widens
)

// maxComparisons bounds the work on one pair of schemas.
const maxComparisons = 20_000

var (
	annotations = []string{"title", "description", "examples", "$comment", "$schema", "$id", "deprecated", "readOnly", "writeOnly"}
	lowerBounds = []string{"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"}
	upperBounds = []string{"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"}
	// restrictions can only rule values out.
	restrictions = []string{"pattern", "format", "const", "multipleOf", "enum", "type", "not", "allOf", "anyOf", "oneOf", "propertyNames"}
)

// comparison walks two schemas side by side.
type comparison struct {
	*item
	side             side
	oldRoot, nowRoot gjson.Result
	// followed holds the pairs of references that have been compared, since schemas may be recursive.
	followed map[[2]string]bool
	count    int
	// affected is set once a change has been found that alters which values are valid.
	affected bool
	// probing is set where only affected is wanted.
	probing bool
}

func compareSchemas(i *item, of side, old, now gjson.Result) {
	c := &comparison{item: i, side: of, oldRoot: old, nowRoot: now, followed: map[[2]string]bool{}}
	if c.compare("", old, now); c.count > maxComparisons {
		c.note("", both, "it changed, and is too large to compare")
	}
}

// note adds a change. Callers break where they may send less than before, or get more.
func (c *comparison) note(path string, does effect, what string) {
	c.affected = c.affected || does != neither
	breaking, where := does&narrows != 0, "the input schema"
	if c.side == output {
		breaking, where = does&widens != 0, "the output schema"
	}
	if path != "" {
		where = fmt.Sprintf("%s %q", c.side, path)
	}
	c.add(breaking, "%s: %s", where, what)
}

func (c *comparison) compare(path string, old, now gjson.Result) {
	if c.count++; c.count > maxComparisons {
		return
	}
	if old.Type == gjson.False || now.Type == gjson.False {
		if old.Type != now.Type {
			c.note(path, lostOrGained(old.Type != gjson.False, now.Type != gjson.False), describe("the schema", old, now))
		}
		return
	}
	if pair := [2]string{old.Raw, now.Raw}; old.Map()["$ref"].Exists() || now.Map()["$ref"].Exists() {
		if c.followed[pair] {
			return
		}
		c.followed[pair] = true
	}
	before, after := resolve(c.oldRoot, old), resolve(c.nowRoot, now)
	if before["anyOf"].Exists() != after["anyOf"].Exists() {
		before, after = withoutNullBranch(c.oldRoot, before), withoutNullBranch(c.nowRoot, after)
	}
	for _, keyword := range keysOf(before, after) {
		was, is := before[keyword], after[keyword]
		switch {
		case keyword == "$defs", keyword == "definitions", keyword == "properties", keyword == "required":
		case (keyword == "items" || keyword == "additionalProperties") && !was.IsArray() && !is.IsArray() && was.Type != gjson.False && is.Type != gjson.False:
			c.compare(path+map[string]string{"items": "[]", "additionalProperties": ".*"}[keyword], was, is)
		case (keyword == "anyOf" || keyword == "allOf" || keyword == "oneOf") && was.IsArray() && len(was.Array()) == len(is.Array()):
			c.compareBranches(path, was.Array(), is.Array())
			if keyword == "oneOf" && c.mayOverlap(was.Array(), is.Array()) {
				c.note(path, both, "a branch of oneOf changed, and a value that fits two branches is invalid")
			}
		case equal(was, is):
			// What it refers to may have changed all the same, in a place whose sense is not followed.
			if c.referentsChanged(keyword, was) {
				c.note(path, both, keyword+" refers to another part of the schema, and that changed")
			}
		case (keyword == "enum" || keyword == "type") && was.Exists() && is.Exists() && !lacks(was.Array(), is.Array()) && !lacks(is.Array(), was.Array()):
		default:
			c.note(path, c.effectOf(keyword, was, is), describe(keyword, was, is))
		}
	}
	c.compareProperties(path, before, after)
}

// compareBranches pairs the branches that stayed the same, and the rest in their order.
func (c *comparison) compareBranches(path string, old, now []gjson.Result) {
	var changed []gjson.Result
	now = slices.Clone(now)
	for _, branch := range old {
		if at := slices.IndexFunc(now, func(other gjson.Result) bool { return equal(branch, other) }); at < 0 {
			changed = append(changed, branch)
		} else {
			c.compare(path, branch, now[at])
			now = slices.Delete(now, at, at+1)
		}
	}
	for i, branch := range changed {
		c.compare(path, branch, now[i])
	}
}

func (c *comparison) compareProperties(parent string, old, now keywords) {
	before, after := old["properties"].Map(), now["properties"].Map()
	wasRequired, isRequired := indexBy("@this", old["required"].Array()), indexBy("@this", now["required"].Array())
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(keysOf(before, after), keysOf(wasRequired, isRequired)...)))) {
		path, was, is := strings.TrimPrefix(parent+"."+name, "."), wasRequired[name].Exists(), isRequired[name].Exists()
		c.affected = c.affected || was != is || before[name].Exists() != after[name].Exists()
		switch added := !before[name].Exists() && after[name].Exists(); {
		case before[name].Exists() && !after[name].Exists():
			c.add(true, "%s %q was removed", c.side, path)
			continue
		case added && is && !was:
			c.add(c.side == input, "%s %q was added, and is required", c.side, path)
		case added && !was:
			c.add(false, "%s %q was added", c.side, path)
		case is && !was:
			c.add(c.side == input, "%s %q is now required", c.side, path)
		case was && !is:
			c.add(c.side == output, "%s %q is no longer required", c.side, path)
		}
		if before[name].Exists() || was {
			c.compare(path, before[name], after[name])
		}
		if !before[name].Exists() && after[name].Exists() {
			for _, earlier := range c.schemasOfUndeclared(old, name) {
				c.compare(path, earlier, after[name])
			}
		}
	}
}

// schemasOfUndeclared returns what an object schema said of a member that it did not list under properties,
// and what a new property of that name must therefore be compared with.
func (c *comparison) schemasOfUndeclared(object keywords, name string) (found []gjson.Result) {
	matched := false
	for pattern, member := range object["patternProperties"].ForEach {
		matches, err := regexp.MatchString(pattern.Str, name)
		matched = matched || matches
		// A pattern still applies beside the property, so it can only have become stricter.
		if (matches || err != nil) && c.side == input {
			found = append(found, member)
		}
	}
	rest := object["additionalProperties"]
	if !rest.Exists() {
		rest = object["unevaluatedProperties"]
	}
	for keyword := range resolve(c.oldRoot, rest) {
		if !matched && !isAnnotation(keyword) {
			return append(found, rest)
		}
	}
	return found
}

func isAnnotation(keyword string) bool {
	return slices.Contains(annotations, keyword) || strings.HasPrefix(keyword, "x-")
}

func (c *comparison) effectOf(keyword string, old, now gjson.Result) effect {
	isLower, isUpper := slices.Contains(lowerBounds, keyword), slices.Contains(upperBounds, keyword)
	switch {
	case isAnnotation(keyword):
		return neither
	case keyword == "default":
		// A caller that leaves the argument out would get something else.
		return lostOrGained(c.side == input && old.Exists(), false)
	case keyword == "additionalProperties":
		return lostOrGained(old.Type != gjson.False, now.Type != gjson.False)
	case keyword == "uniqueItems":
		return lostOrGained(!old.Bool(), !now.Bool())
	case (isLower || isUpper || slices.Contains(restrictions, keyword)) && old.Exists() != now.Exists():
		return lostOrGained(!old.Exists(), !now.Exists())
	case (isLower || isUpper) && old.Type == gjson.Number && now.Type == gjson.Number:
		tighter := compareNumbers(now, old) > 0 == isLower
		return lostOrGained(tighter, !tighter)
	case keyword == "type":
		return loses(withIntegers(old), withIntegers(now))
	case keyword == "enum", keyword == "anyOf" && !c.referentsChanged(keyword, old):
		return loses(old.Array(), now.Array())
	default:
		return both
	}
}

// lostOrGained gives the effect of a change, from whether some values were valid before it and are after.
func lostOrGained(before, after bool) effect {
	switch {
	case before && !after:
		return narrows
	case after && !before:
		return widens
	default:
		return neither
	}
}

// loses gives the effect of changing one list of alternatives for another.
func loses(old, now []gjson.Result) effect {
	return lostOrGained(lacks(now, old), false) | lostOrGained(false, lacks(old, now))
}

// lacks reports whether one of the wanted values is missing from a list.
func lacks(list, wanted []gjson.Result) bool {
	return slices.ContainsFunc(wanted, func(value gjson.Result) bool {
		return !slices.ContainsFunc(list, func(other gjson.Result) bool { return equal(value, other) })
	})
}

// withIntegers lists types, spelling out that numbers include integers.
func withIntegers(types gjson.Result) []gjson.Result {
	list := types.Array()
	if slices.ContainsFunc(list, func(name gjson.Result) bool { return name.Str == "number" }) {
		return append(list, gjson.Parse(`"integer"`))
	}
	return list
}

// compareNumbers is exact for integers that are too large for a float.
func compareNumbers(a, b gjson.Result) int {
	x, isInteger := new(big.Int).SetString(a.Raw, 10)
	if y, isToo := new(big.Int).SetString(b.Raw, 10); isInteger && isToo {
		return x.Cmp(y)
	}
	return cmp.Compare(a.Num, b.Num)
}
