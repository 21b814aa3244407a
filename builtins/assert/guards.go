package assert

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// AlwaysTrue says why a value that is meant as a verdict is true whatever the server did, or gives "".
func AlwaysTrue(value starlark.Value) string {
	switch value := value.(type) {
	case starlark.Callable:
		return "got the function " + value.Name() + " itself, which is always true; call it"
	case *matcher:
		return "got a matcher, which is always true; write assert.eq(got, matcher)"
	case starlark.Tuple:
		if len(value) == 2 && value[0].Type() == "bool" {
			return "got a pair, which is always true; drop the inner brackets"
		}
	}
	if holdsOnly("bool", value) && slices.Contains(slices.Collect(starlark.Elements(value.(starlark.Iterable))), starlark.Value(starlark.False)) {
		return "got a list of verdicts, which is true although one is False; use all(...) or any(...)"
	}
	return ""
}

// IsFalseAsText reports whether a value is the text "false", which is true.
func IsFalseAsText(value starlark.Value) bool {
	text, isText := value.(starlark.String)
	return isText && strings.EqualFold(strings.TrimSpace(string(text)), "false")
}

// anchor matches what can keep a pattern that matches "" from matching every text.
var anchor = lazy.Regexp(`[$^]|\\[AzbB]`)

// warnOfOpenPattern warns of a pattern such as `\d*` or `paid|`, which is found in any text.
func warnOfOpenPattern(c *api.Call, check string, pattern *regexp.Regexp) {
	switch {
	case pattern.String() == "":
		warnOfBlank(c, check)
	case api.LooksForSlips(c.Scope) && pattern.MatchString("") && !anchor().MatchString(pattern.String()):
		warn(c, "any text has a match of %s, so %s cannot fail; put ^ and $ around the pattern, or demand a character", pattern, check)
	}
}

func condition(c *api.Call) starlark.Value {
	cond := c.Arg("cond")
	if why := AlwaysTrue(cond.Value); why != "" {
		cond.Fail("%s", why)
	}
	if IsFalseAsText(cond.Value) {
		warn(c, `the text %s counts as true; a CSV cell stays text unless csv.read has types = {"column": "bool"}`, brief(cond.Value))
	}
	warnOfWrapper(c, cond.Value)
	return cond.Value
}

// refuseAlwaysUnequal refuses a value that equals only itself, and so differs whatever the server did.
func refuseAlwaysUnequal(a api.Arg, other starlark.Value) {
	function, isFunction := a.Value.(starlark.Callable)
	_, otherIsFunction := other.(starlark.Callable)
	switch {
	case isFunction && !otherIsFunction:
		a.Fail("got the function %s itself; call it", function.Name())
	case other == starlark.None:
	case a.Value.Type() == "result":
		a.Fail("a result equals no other value; compare its .text or .data")
	case a.Value.Type() == "error":
		a.Fail("an error equals no other value; compare its .kind or .message")
	}
}

func warn(c *api.Call, format string, args ...any) {
	c.Scope.Warn(result.Warnf(result.WarnScript, format, args...))
}

// warnOfBlank is no error, since a blank cell may be meant to say that its row has nothing to check.
func warnOfBlank(c *api.Call, check string) {
	warn(c, `%s looks for "", which any text has, so it cannot fail; is a cell blank?`, check)
}

// warnOfNumberAsText is for checks that two values differ, which a number and its text always do.
func warnOfNumberAsText(c *api.Call, number, text starlark.Value) {
	_, isNumber := starlark.AsFloat(number)
	if digits, isText := text.(starlark.String); isNumber && isText {
		if _, err := strconv.ParseFloat(strings.TrimSpace(string(digits)), 64); err == nil {
			warn(c, `a number never equals text, so this cannot fail; a CSV cell stays text unless csv.read has types = {"column": "float"}`)
		}
	}
}

// warnOfPatternOnData is for checks that a value is not there, since a pattern never matches a dict or a list.
func warnOfPatternOnData(c *api.Call, got, want starlark.Value) {
	if m, ok := want.(*matcher); ok && m.isPattern && (got.Type() == "dict" || isList(got)) {
		warn(c, "like.pattern matches only a string, never a %s, so this cannot fail; pick a field, or use the result's .text", got.Type())
	}
}

// warnOfPartialElement is for assert.not_contains, which does not find an element by some of its fields.
func warnOfPartialElement(c *api.Call, list, needle starlark.Value) {
	if needle.Type() != "dict" || starlark.Len(needle) == 0 {
		return
	}
	for element := range starlark.Elements(list.(starlark.Iterable)) {
		if found, err := atLeast.find(element, needle, 0); found == nil && err == nil {
			warn(c, "the list has %s with further fields, but assert.not_contains compares whole elements; write assert.ne(list, like.containing([...]))", brief(needle))
			return
		}
	}
}

// warnOfNestedText is for assert.not_contains, which looks only at the keys of a dict, and so misses a text among its values.
// A key further inside causes no warning, since a schema's properties have keys such as "type" at every level.
func warnOfNestedText(c *api.Call, dict, needle starlark.Value) {
	if needle.Type() != "string" || isWrapper(dict) || !api.LooksForSlips(c.Scope) {
		return
	}
	if text, quoted := dict.String(), needle.String(); strings.Count(text, quoted) > strings.Count(text, quoted+":") {
		warn(c, "the dict has %s further inside, but assert.not_contains looks only at its keys; search the result's .text, or say .keys()", brief(needle))
	}
}

// quantity matches a number as servers and spreadsheets write it, with its currency sign and its unit.
var quantity = lazy.Regexp(`^\s*(\p{Sc}?)\s*([-+]?(?:\d{1,3}(?:,\d{3}){1,20}|\d{0,60})(?:\.\d{1,60})?(?:[eE][-+]?\d{1,3})?)\s*([\pL\p{Sc}%]{0,7})\s*$`)

// readQuantity returns a nil number where the value is not a number written as text.
func readQuantity(value starlark.Value) (number *big.Rat, unit string) {
	text, isText := value.(starlark.String)
	if !isText {
		return nil, ""
	}
	parts := quantity().FindStringSubmatch(string(text))
	if parts == nil {
		return nil, ""
	}
	number, _ = new(big.Rat).SetString(strings.ReplaceAll(parts[2], ",", ""))
	return number, parts[1] + parts[3]
}

// warnOfTextOrder warns where two numbers were ordered as text, and as numbers would have had the other verdict.
func warnOfTextOrder(c *api.Call, op syntax.Token, got, want starlark.Value, holds bool) {
	x, xUnit := readQuantity(got)
	y, yUnit := readQuantity(want)
	if x == nil || y == nil || xUnit != yUnit {
		return
	}
	if asNumbers, _ := starlark.Compare(op, starlark.MakeInt(x.Cmp(y)), starlark.MakeInt(0)); asNumbers != holds {
		warn(c, "%s %s %s is %s as text, but not as numbers; convert them with int() or float(), or give csv.read types", brief(got), op, brief(want), starlark.Bool(holds))
	}
}
