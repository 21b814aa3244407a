package assert

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/schema"
	"mcpe2e/engine/suggest"
)

func failed(message, got, want string) *result.Failure {
	return &result.Failure{Kind: result.KindAssertion, Message: message, Got: got, Want: want}
}

// condition refuses the values that are true whatever the server did.
func condition(c *api.Call) starlark.Value {
	cond := c.Arg("cond")
	switch value := cond.Value.(type) {
	case starlark.Callable:
		cond.Fail("got the function %s itself, which is always true; call it", value.Name())
	case starlark.Tuple:
		if len(value) == 2 && value[0].Type() == "bool" {
			cond.Fail("got a pair, which is always true; drop the inner brackets")
		}
	}
	return cond.Value
}

func isTrue(c *api.Call) error {
	if cond := condition(c); !cond.Truth() {
		return failed("the condition does not hold", show(cond), "a true value")
	}
	return nil
}

func isFalse(c *api.Call) error {
	if cond := condition(c); cond.Truth() {
		return failed("the condition holds, but should not", show(cond), "a false value")
	}
	return nil
}

func equal(c *api.Call) error { return compare(c.Arg("got").Value, c.Arg("want").Value, exactly) }

func subset(c *api.Call) error { return compare(c.Arg("got").Value, c.Arg("want").Value, atLeast) }

func unequal(c *api.Call) error {
	got, want := c.Arg("got"), c.Arg("want").Value
	if got.Value.Type() == "result" && want.Type() != "result" && want != starlark.None {
		got.Fail("a result never equals %s; compare its .text or .data", api.Describe(want))
	}
	difference, err := exactly.find(got.Value, want, 0)
	if err == nil && difference == nil {
		return failed("the values are equal, but should differ", show(got.Value), "anything else")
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
		if !holds {
			return failed(fmt.Sprintf("%s is not %s", brief(got), op.String()+" "+brief(want)), show(got), bound)
		}
		return nil
	}
}

func isNaN(value starlark.Value) bool {
	number, ok := value.(starlark.Float)
	return ok && math.IsNaN(float64(number))
}

func near(c *api.Call) error {
	want := c.Arg("want").Float()
	allowed := max(c.Arg("tolerance").Float(), c.Arg("rel").Float()*math.Abs(want))
	got := c.Arg("got").Value
	if number, ok := starlark.AsFloat(got); !ok || !(math.Abs(number-want) <= allowed) {
		return failed("the numbers are not close", show(got), fmt.Sprintf("%v ± %v", want, allowed))
	}
	return nil
}

func length(c *api.Call) error {
	got, want := c.Arg("got").Value, c.Arg("want").Int()
	switch size := starlark.Len(got); {
	case size < 0:
		return failed(api.Describe(got)+" has no length", show(got), fmt.Sprintf("a length of %d", want))
	case size != want:
		return failed(fmt.Sprintf("the length is %d, not %d", size, want), show(got), fmt.Sprintf("a length of %d", want))
	}
	return nil
}

func containment(wanted bool) func(*api.Call) error {
	return func(c *api.Call) error {
		haystack, needle := c.Arg("haystack"), c.Arg("needle").Value
		found, err := starlark.Binary(syntax.IN, needle, haystack.Value)
		if err != nil {
			return c.Errorf("cannot look for %s in %s", api.Describe(needle), api.Describe(haystack.Value)).WithHint(typeHint(haystack.Value, needle))
		}
		if found == starlark.False && needle.Type() == "string" && holdsOnlyDicts(haystack.Value) {
			haystack.Fail(`a list of dicts never holds a string; pick a field first, as in [t["name"] for t in client.tools()]`)
		}
		switch {
		case bool(found.Truth()) == wanted:
			return nil
		case !wanted:
			return failed(brief(needle)+" is there, but should not be", show(haystack.Value), "no "+show(needle))
		}
		return failed(brief(needle)+" is not there", show(haystack.Value), "something that holds "+show(needle)).WithHint(nearElement(haystack.Value, needle))
	}
}

func holdsOnlyDicts(value starlark.Value) bool {
	list, ok := value.(*starlark.List)
	return ok && list.Len() > 0 && !slices.ContainsFunc(slices.Collect(list.Elements()), func(element starlark.Value) bool { return element.Type() != "dict" })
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
	if !pattern.MatchString(text) {
		return failed("the text does not match", show(starlark.String(text)), "a match of "+pattern.String())
	}
	return nil
}

func conforms(c *api.Call) error {
	compiled, err := schema.Compile(c.Arg("schema").JSON(nil))
	if err != nil {
		return c.Errorf("schema: %v", err)
	}
	value := c.Arg("value")
	if err := compiled.Validate(value.JSON(nil)); err != nil {
		return failed("the value breaks the schema: "+err.Error(), show(value.Value), "")
	}
	return nil
}

func snapshot(c *api.Call) error {
	stored, masked, err := c.Scope.Snapshot(c.Arg("name").Text(), c.Arg("value").JSON(nil))
	if err != nil {
		return err
	}
	got, err := api.FromJSON(masked)
	if err != nil {
		return err
	}
	want, err := api.FromJSON(stored)
	if err != nil {
		return err
	}
	if err := compare(got, want, exactly); err != nil {
		failure := result.AsFailure(err, result.KindScript).WithHint("if the new value is right, run with --update-snapshots")
		failure.Message = "the snapshot no longer matches: " + strings.TrimPrefix(failure.Message, "the values differ: ")
		return failure
	}
	return nil
}
