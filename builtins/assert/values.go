package assert

import (
	"fmt"
	"math"
	"math/big"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

func failed(message, got, want string) *result.Failure {
	return &result.Failure{Kind: result.KindAssertion, Message: message, Got: got, Want: want}
}

func isTrue(c *api.Call) error {
	if cond := condition(c); !cond.Truth() {
		return failed(unlessWorded(c, "the condition does not hold"), show(cond), "a true value")
	}
	return nil
}

func isFalse(c *api.Call) error {
	if cond := condition(c); cond.Truth() {
		failure := failed(unlessWorded(c, "the condition holds, but should not"), show(cond), "a false value")
		failure.Findings = []result.Finding{{Problem: c.Arg("msg").Text() + unlessWorded(c, "the condition holds"), Got: canonical(cond)}}
		return failure
	}
	return nil
}

// unlessWorded drops a message that would add nothing to the script's own.
func unlessWorded(c *api.Call, message string) string {
	if c.Arg("msg").Text() != "" {
		return ""
	}
	return message
}

func equal(c *api.Call) error { return compare(c.Arg("got").Value, c.Arg("want").Value, exactly) }

func subset(c *api.Call) error {
	want := c.Arg("want").Value
	if _, isMapping := want.(starlark.IterableMapping); isMapping && starlark.Len(want) == 0 {
		warn(c, "assert.subset asks for no key, so any dict passes")
	}
	return compare(c.Arg("got").Value, want, atLeast)
}

func unequal(c *api.Call) error {
	got, want := c.Arg("got"), c.Arg("want").Value
	refuseAlwaysUnequal(got, want)
	refuseAlwaysUnequal(c.Arg("want"), got.Value)
	warnOfNumberAsText(c, got.Value, want)
	warnOfNumberAsText(c, want, got.Value)
	warnOfPatternOnData(c, got.Value, want)
	if isPlainValue(want) {
		warnOfWrapper(c, got.Value)
	}
	difference, err := exactly.find(got.Value, want, 0)
	if err == nil && difference == nil {
		return failed("the values are equal, but should differ", show(got.Value), "anything else").WithFindings("the values are equal")
	}
	return err
}

func ordered(op syntax.Token) func(*api.Call) error {
	return func(c *api.Call) error {
		got, want := c.Arg("got").Value, c.Arg("want").Value
		bound := op.String() + " " + show(want)
		// Starlark ranks NaN above every number. None is a load's time with no samples.
		if isNaN(got) || isNaN(want) || got == starlark.None {
			return failed("the values have no order", show(got), bound)
		}
		holds, err := starlark.Compare(op, got, want)
		if err != nil {
			return c.Errorf("cannot compare %s with %s", api.Describe(got), api.Describe(want)).WithHint(typeHint(got, want))
		}
		warnOfTextOrder(c, op, got, want, holds)
		if !holds {
			// What was measured varies from run to run, so a baseline goes by the bound.
			return failed(fmt.Sprintf("%s is not %s", brief(got), op.String()+" "+brief(want)), show(got), bound).WithFindings("the value is not " + bound)
		}
		return nil
	}
}

func isNaN(value starlark.Value) bool {
	number, ok := value.(starlark.Float)
	return ok && math.IsNaN(float64(number))
}

func near(c *api.Call) error {
	got, allowed := c.Arg("got").Value, tolerance(c)
	if !(distance(got, c.Arg("want").Value) <= allowed) {
		return failed("the numbers are not close", show(got), fmt.Sprintf("%s ± %v", show(c.Arg("want").Value), allowed))
	}
	return nil
}

// tolerance returns how far a number may be from the call's want.
func tolerance(c *api.Call) float64 {
	return max(c.Arg("tolerance").Float(), c.Arg("rel").Float()*math.Abs(c.Arg("want").Float()))
}

// distance subtracts before it rounds, since a float cannot hold every large integer.
// It returns NaN unless both values are finite numbers.
func distance(a, b starlark.Value) float64 {
	const exactBelow = 1 << 53
	if x, ok := starlark.AsFloat(a); ok && math.Abs(x) < exactBelow {
		if y, ok := starlark.AsFloat(b); ok && math.Abs(y) < exactBelow {
			return math.Abs(x - y)
		}
	}
	x, y := exact(a), exact(b)
	if x == nil || y == nil {
		return math.NaN()
	}
	difference, _ := x.Sub(x, y).Float64()
	return math.Abs(difference)
}

func exact(value starlark.Value) *big.Rat {
	switch number := value.(type) {
	case starlark.Int:
		return new(big.Rat).SetInt(number.BigInt())
	case starlark.Float:
		return new(big.Rat).SetFloat64(float64(number))
	default:
		return nil
	}
}

func length(c *api.Call) error {
	got, want := c.Arg("got").Value, c.Arg("want").Int()
	warnOfWrapper(c, got)
	switch size := starlark.Len(got); {
	case size < 0:
		return failed(api.Describe(got)+" has no length", show(got), fmt.Sprintf("a length of %d", want))
	case size != want:
		message := fmt.Sprintf("the length is %d, not %d", size, want)
		return failed(message, show(got), fmt.Sprintf("a length of %d", want)).WithFindings(message)
	}
	return nil
}

func containment(wanted bool) func(*api.Call) error {
	return func(c *api.Call) error {
		haystack, needle := c.Arg("haystack"), c.Arg("needle").Value
		refuseAlwaysUnequal(c.Arg("needle"), haystack.Value)
		warnOfSearchInWrapper(c, haystack.Value, needle)
		found, err := holds(haystack.Value, needle)
		if err != nil {
			return c.Errorf("cannot look for %s in %s", api.Describe(needle), api.Describe(haystack.Value)).WithHint(lookupHint(haystack.Value, needle))
		}
		if !found && needle.Type() == "string" && holdsOnly("dict", haystack.Value) {
			haystack.Fail(`the list contains dicts, not strings; pick a field first, as in [t["name"] for t in client.tools()]`)
		}
		if !found && holdsOnly("result", haystack.Value) {
			haystack.Fail("the list contains result objects, not plain values; pick a field first, as in [r.text for r in results]")
		}
		if !wanted && (holdsOnly("int", haystack.Value) || holdsOnly("float", haystack.Value)) {
			warnOfNumberAsText(c, haystack.Value.(starlark.Indexable).Index(0), needle)
		}
		if !wanted && !found && haystack.Value.Type() == "dict" {
			warnOfNestedText(c, haystack.Value, needle)
		}
		if !wanted && !found && holdsOnly("dict", haystack.Value) {
			warnOfPatternOnData(c, haystack.Value.(starlark.Indexable).Index(0), needle)
			warnOfPartialElement(c, haystack.Value, needle)
		}
		if wanted && haystack.Value.Type() == "string" && needle == starlark.String("") {
			warnOfBlank(c, "assert.contains")
		}
		switch {
		case found == wanted:
			return nil
		case !wanted:
			return failedOn(brief(needle)+" is there, but should not be", haystack.Value, "no "+show(needle))
		}
		return failedOn(brief(needle)+" is not there", haystack.Value, "something that holds "+show(needle)).WithHint(nearElement(haystack.Value, needle))
	}
}

// holds is Starlark's `in`, but compares elements as assert.eq does, and refuses what cannot be a key.
func holds(haystack, needle starlark.Value) (bool, error) {
	if isList(haystack) {
		for element := range starlark.Elements(haystack.(starlark.Iterable)) {
			if difference, err := exactly.find(element, needle, 0); difference == nil {
				return err == nil, err
			}
		}
		return false, nil
	}
	if _, keyed := haystack.(starlark.Mapping); keyed {
		if _, err := needle.Hash(); err != nil {
			return false, err
		}
	}
	found, err := starlark.Binary(syntax.IN, needle, haystack)
	return found == starlark.True, err
}

func lookupHint(haystack, needle starlark.Value) string {
	if _, keyed := haystack.(starlark.Mapping); keyed {
		return "in a dict, this check looks for a key; to compare values, use assert.subset"
	}
	return typeHint(haystack, needle)
}

// holdsOnly says that value is a list with elements, all of one type.
func holdsOnly(typeName string, value starlark.Value) bool {
	if !isList(value) {
		return false
	}
	for element := range starlark.Elements(value.(starlark.Iterable)) {
		if element.Type() != typeName {
			return false
		}
	}
	return bool(value.Truth())
}

func nearElement(haystack, needle starlark.Value) string {
	text, isText := needle.(starlark.String)
	iterable, isIterable := haystack.(starlark.Iterable)
	if !isText || !isIterable {
		return ""
	}
	var candidates []string
	for element := range starlark.Elements(iterable) {
		if candidate, ok := element.(starlark.String); ok {
			candidates = append(candidates, string(candidate))
		}
	}
	if nearest := suggest.Nearest(string(text), candidates); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return ""
}

func matches(c *api.Call) error {
	text, pattern := c.Arg("text").Text(), c.Arg("regex").Pattern()
	warnOfOpenPattern(c, "assert.matches", pattern)
	if !pattern.MatchString(text) {
		return failedOn("the text does not match", starlark.String(text), "a match of "+pattern.String())
	}
	return nil
}

func conforms(c *api.Call) error {
	raw := c.Arg("schema").JSON(nil)
	compiled, err := schema.Compile(raw)
	if err != nil {
		return c.Errorf("schema: %v", err)
	}
	if slip := schema.Slip(raw); slip != "" {
		warn(c, "the schema checks less than it seems to: %s", slip)
	}
	value := c.Arg("value")
	if err := compiled.Validate(value.JSON(nil)); err != nil {
		return failed("the value breaks the schema: "+err.Error(), show(value.Value), "").WithFindings(schema.Problems(err)...)
	}
	return nil
}
