// Package assert gives scripts their checks. A check that cannot tell is a script error, never a pass.
package assert

import (
	"errors"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
)

// Library is the assert module.
var Library = api.Library{
	Title: "Checks",
	Modules: []*api.Module{{
		Name: "assert",
		Doc: "Assertions. A failed check ends the test as failed. Each check accepts `msg =`, which is put at the start of the failure's message. " +
			"With `soft = True` the test goes on after a failed check, fails at its end, and reports every failure.",
		Self: Check("assert", "cond", isTrue, "The same as `assert.true`.", `assert(found.data["total"] > 0, "the search found nothing")`),
		Funcs: append([]*api.Func{
			Check("eq", "got, want", equal, "Checks that the values are equal, including everything nested in them.", `assert.eq(result.text, "hi")`),
			Check("ne", "got, want", unequal, "Checks that the values are not equal.", `assert.ne(first["id"], second["id"])`),
			Check("true", "cond", isTrue, "Checks that the value is true: not False, None, zero or empty.", `assert.true(result.ok)`),
			Check("false", "cond", isFalse, "Checks that the value is False, None, zero or empty.", `assert.false(result.logs)`),
			Check("lt", "got, want", ordered(syntax.LT), "Checks that `got < want`.", `assert.lt(result.duration_ms, 500)`),
			Check("le", "got, want", ordered(syntax.LE), "Checks that `got <= want`.", `assert.le(len(items), 10)`),
			Check("gt", "got, want", ordered(syntax.GT), "Checks that `got > want`.", `assert.gt(item["stock"], 0)`),
			Check("ge", "got, want", ordered(syntax.GE), "Checks that `got >= want`.", `assert.ge(item["price"], 1)`),
			Check("close", "got, want, tolerance = 1e-9, rel = 0", near, "Checks that the numbers differ by at most `tolerance`, or by at most the fraction `rel` of `want`.", `assert.close(cart["total"], 69.0, 0.005)`),
			Check("len", "got, want", length, "Checks that the value has this length.", `assert.len(cart["items"], 2)`),
			Check("contains", "haystack, needle", containment(true), "Checks that a string contains the text, a list contains the element, or a dict contains the key.", `assert.contains(result.text, "Kettle")`),
			Check("not_contains", "haystack, needle", containment(false), "The opposite of `contains`.", `assert.not_contains(result.text, "Traceback")`),
			Check("matches", "text, regex", matches, "Checks that the regular expression matches somewhere in the text.", `assert.matches(order["id"], r"^order-\w+$")`),
			Check("subset", "got, want", subset, "Checks that `got` contains everything in `want`, at every level of nesting. Dicts in `got` may have extra keys. Lists must have the same length, and are compared by position.", `assert.subset(order, {"status": "paid"})`),
			Check("schema", "value, schema", conforms, "Checks that the value is valid against a JSON Schema.", `assert.schema(item, {"type": "object", "required": ["sku"]})`),
			{
				Name: "snapshot", Params: "value, name = None, msg = None, *, ignore = None, match = None, soft = False", Run: check(snapshot),
				Doc: "Checks that the value equals the snapshot that is stored next to the script. Run with `--update-snapshots` to store it; otherwise a missing snapshot fails the test. " +
					"`ignore` lists [paths](scripts.md#snapshots) whose values may change, and `match` maps paths to matchers that their values must satisfy.",
				Example: `assert.snapshot(order, ignore = ["items[*].added"], match = {"id": like.any("string")})`,
			},
			{
				Name: "fails", Params: "fn, kind = None, match = None, msg = None", Run: counted(fails),
				Doc: "Checks that `fn()` fails, and returns the error, like `pytest.raises`. The error must have this `kind` (or one from a list of kinds), and its message must match the regular expression `match`. " +
					"Without `kind`, only tool and JSON-RPC errors count. If there is no `match` either, an internal error (-32603) or an unhandled exception causes a warning, unless the script reads its `code` or `message`.",
				Example: `assert.fails(lambda: client.call("track_delivery", {"seconds": 5}, timeout = "50ms"), kind = "timeout")`,
			},
		}, agentChecks...),
	}, likeModule},
}

// Check declares a check that returns nothing, and adds its msg and soft parameters.
func Check(name, params string, holds func(*api.Call) error, doc, example string) *api.Func {
	return &api.Func{Name: name, Params: params + ", msg = None, *, soft = False", Doc: doc, Example: example, Run: check(holds)}
}

func check(holds func(*api.Call) error) func(*api.Call) (starlark.Value, error) {
	hard := counted(func(c *api.Call) (starlark.Value, error) { return nil, holds(c) })
	return func(c *api.Call) (starlark.Value, error) {
		soft := c.Arg("soft").Bool()
		_, err := hard(c)
		if failure, ok := errors.AsType[*result.Failure](err); ok && soft && failure.Kind == result.KindAssertion {
			return nil, c.Scope.FailSoftly(failure)
		}
		return nil, err
	}
}

// counted notes that a check was made, and puts the script's own message first in its failure.
func counted(check func(*api.Call) (starlark.Value, error)) func(*api.Call) (starlark.Value, error) {
	return func(c *api.Call) (starlark.Value, error) {
		// A message that is no string is most likely a value meant for comparing: assert(a, b).
		message := c.Arg("msg").Text()
		c.Scope.Check()
		value, err := check(c)
		if failure, ok := errors.AsType[*result.Failure](err); ok && message != "" && failure.Kind == result.KindAssertion {
			led := *failure
			led.Message = message
			if failure.Message != "" {
				led.Message += ": " + failure.Message
			}
			return nil, &led
		}
		return value, err
	}
}
