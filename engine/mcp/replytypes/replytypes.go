// Package replytypes holds a server's results to the types that each revision of the specification gives them.
// Most servers' SDKs do not, and clients' SDKs do: they refuse a whole result for one member.
package replytypes

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/result"
)

// Kind is a way to break a type. Clients differ in which they forgive.
type Kind string

// The kinds.
const (
	// NullOptional is null for a member that may be left out.
	NullOptional Kind = "null_optional"
	// NullRequired is null for a required member, or for an item of a list.
	NullRequired Kind = "null_required"
	Missing      Kind = "missing_member"
	WrongType    Kind = "wrong_type"
	// Convertible is a wrong type whose meaning is plain, such as "true" for true or "7" for 7.
	Convertible Kind = "convertible_type"
	// WrongValue has the right type, but is not among the allowed values.
	WrongValue Kind = "wrong_value"
)

// Problem is one value that does not have its type.
type Problem struct {
	Kind Kind
	// Member names the result and the members that lead to the value, without indexes: "tools/tools/annotations/title".
	// A content block is named by its type, and a block that is no object, or a member whose name the server chose, by "*".
	Member  string
	Message string
	// Allowed is set where the revision allows the value, but clients do not: they read every
	// result by the newest types that they know, and take some advice of the specification for a rule.
	Allowed bool
}

// mostProblems bounds the work for a long list in which every item is wrong.
const mostProblems = 2000

// Check lists the problems of a method's result, which is JSON. It finds none for a method that it does not know.
func Check(revision, method string, raw []byte) []Problem {
	known, found := results[method]
	if !found {
		return nil
	}
	c := checker{revision: revision, method: method}
	c.value(gjson.ParseBytes(raw), known.shape, place{member: known.name})
	return c.problems
}

type checker struct {
	revision, method string
	problems         []Problem
}

// place is where a value stands: path is for people, and member is Problem.Member.
type place struct {
	path, member      string
	optional, allowed bool
}

func (p place) inside(name, member string) place {
	return place{path: strings.TrimPrefix(p.path+"."+name, "."), member: p.member + "/" + member, allowed: p.allowed}
}

func (c *checker) report(kind Kind, at place, format string, args ...any) {
	if len(c.problems) < mostProblems {
		what := strings.TrimPrefix(result.Shorten(at.path, 200)+" in the result of "+c.method, " in ")
		c.problems = append(c.problems, Problem{kind, at.member, what + " " + fmt.Sprintf(format, args...), at.allowed})
	}
}

func (c *checker) value(v gjson.Result, s *shape, at place) {
	switch shown := result.Shorten(v.Raw, 60); {
	case v.Type == gjson.Null && at.optional:
		c.report(NullOptional, at, "is null")
	case v.Type == gjson.Null:
		c.report(NullRequired, at, "is null, not %s", article(s.json))
	case !hasType(v, s.json) && (isConvertible(v, s.json) || s == subschema && v.IsBool()):
		c.report(Convertible, at, "is %s, not %s", shown, article(s.json))
	case !hasType(v, s.json):
		c.report(WrongType, at, "is %s, not %s", shown, article(s.json))
	case s.valid != nil && !s.valid(v.String()):
		// The specification only advises a form for this one.
		at.allowed = at.allowed || strings.HasSuffix(at.member, "/lastModified")
		c.report(WrongValue, at, "is %s, not %s", shown, s.wanted)
	case s.variants != nil:
		c.variant(v, s, at)
	case v.IsArray():
		c.items(v, s.each, at)
	case v.IsObject():
		c.members(v.Map(), s, at)
	}
}

func (c *checker) items(list gjson.Result, each *shape, at place) {
	for i, item := range list.Array() {
		// A name finds an item more easily than an index does, and stays the same when the list changes.
		index := strconv.Itoa(i)
		if name := item.Get("name"); name.Type == gjson.String && item.IsObject() {
			index = result.Shorten(name.Raw, 80)
		}
		inner := place{path: at.path + "[" + index + "]", member: at.member, allowed: at.allowed}
		if each.variants != nil && !item.IsObject() {
			inner.member += "/*"
		}
		c.value(item, each, inner)
	}
}

func (c *checker) members(values map[string]gjson.Result, s *shape, at place) {
	for _, m := range s.members {
		if m.until != "" && c.revision >= m.until || m.since == modern && c.revision < modern {
			continue
		}
		inner := at.inside(m.name, m.name)
		inner.optional, inner.allowed = !m.required, at.allowed || c.revision < m.since
		if v, present := values[m.name]; present {
			c.value(v, m.shape, inner)
		} else if m.required {
			c.report(Missing, inner, "is missing")
		}
	}
	if s == contents && !values["text"].Exists() && !values["blob"].Exists() {
		c.report(Missing, at.inside("text", "text"), "is missing, and so is blob")
	}
	if s.each != nil {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			c.value(values[name], s.each, at.inside(name, "*"))
		}
	}
}

func (c *checker) variant(v gjson.Result, s *shape, at place) {
	var names []string
	for _, variant := range s.variants {
		if variant.name != v.Get("type").Str {
			names = append(names, variant.name)
			continue
		}
		// Clients take a block of a later revision, so only its members are checked.
		at.member += "/" + variant.name
		c.members(v.Map(), variant.shape, at)
		return
	}
	c.members(v.Map(), object(required("type", oneOf(names...))), at)
}

func hasType(v gjson.Result, name string) bool {
	switch name {
	case "string":
		return v.Type == gjson.String
	case "boolean":
		return v.IsBool()
	case "number":
		return v.Type == gjson.Number
	case "integer":
		return v.Type == gjson.Number && v.Num == math.Trunc(v.Num)
	case "array":
		return v.IsArray()
	}
	return v.IsObject()
}

func isConvertible(v gjson.Result, name string) bool {
	switch name {
	case "boolean":
		return slices.Contains([]string{"true", "false", "yes", "no", "on", "off", "0", "1"}, strings.ToLower(v.String()))
	case "number", "integer":
		return v.Type == gjson.String && gjson.Valid(v.Str) && hasType(gjson.Parse(v.Str), name)
	}
	return false
}

func article(name string) string {
	if strings.ContainsAny(name[:1], "aio") {
		return "an " + name
	}
	return "a " + name
}

func oneOf(values ...string) *shape {
	return &shape{
		json: "string", wanted: `"` + strings.Join(values, `" or "`) + `"`,
		valid: func(value string) bool { return slices.Contains(values, value) },
	}
}

// isBase64 does not insist on padding, since the RFC lets a specification leave it out.
func isBase64(value string) bool {
	_, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "=\r\n"))
	return err == nil
}

func isFraction(value string) bool {
	number, _ := strconv.ParseFloat(value, 64) // It is a JSON number.
	return number >= 0 && number <= 1
}

func isTimestamp(value string) bool {
	_, err := time.Parse(time.RFC3339, value)
	return err == nil
}
