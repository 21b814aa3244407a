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
		Doc: "A check that does not hold ends the test as failed. Each takes `msg =`, which leads the failure's message. " +
			"With `soft = True` the test goes on after a failed check, fails at its end, and reports every failure.",
		Self: Check("assert", "cond", isTrue, "The same as `assert.true`.", `assert(found.data["total"] > 0, "the search found nothing")`),
		Funcs: append([]*api.Func{
			Check("eq", "got, want", equal, "The values are equal, to any depth.", `assert.eq(result.text, "hi")`),
			Check("ne", "got, want", unequal, "The values differ.", `assert.ne(first["id"], second["id"])`),
			Check("true", "cond", isTrue, "The value is true: not False, None, zero or empty.", `assert.true(result.ok)`),
			Check("false", "cond", isFalse, "The value is False, None, zero or empty.", `assert.false(result.logs)`),
			Check("lt", "got, want", ordered(syntax.LT), "`got < want`.", `assert.lt(result.duration_ms, 500)`),
			Check("le", "got, want", ordered(syntax.LE), "`got <= want`.", `assert.le(len(items), 10)`),
			Check("gt", "got, want", ordered(syntax.GT), "`got > want`.", `assert.gt(item["stock"], 0)`),
			Check("ge", "got, want", ordered(syntax.GE), "`got >= want`.", `assert.ge(item["price"], 1)`),
			Check("close", "got, want, tolerance = 1e-9, rel = 0", near, "The numbers differ by at most `tolerance`, or by at most the share `rel` of `want`.", `assert.close(cart["total"], 69.0, 0.005)`),
			Check("len", "got, want", length, "The value has this length.", `assert.len(cart["items"], 2)`),
			Check("contains", "haystack, needle", containment(true), "A string holds the text, a list the element, or a dict the key.", `assert.contains(result.text, "Kettle")`),
			Check("not_contains", "haystack, needle", containment(false), "The opposite of `contains`.", `assert.not_contains(result.text, "Traceback")`),
			Check("matches", "text, regex", matches, "The regular expression matches somewhere in the text.", `assert.matches(order["id"], r"^order-\w+$")`),
			Check("subset", "got, want", subset, "`got` has all that `want` has, to any depth. Lists match by position and length.", `assert.subset(order, {"status": "paid"})`),
			Check("schema", "value, schema", conforms, "The value keeps a JSON Schema.", `assert.schema(item, {"type": "object", "required": ["sku"]})`),
			{
				Name: "snapshot", Params: "value, name = None, msg = None, *, ignore = None, match = None, soft = False", Run: check(snapshot),
				Doc: "The value equals the one stored beside the script. `--update-snapshots` stores it; without that a missing one fails. " +
					"`ignore` lists [paths](scripts.md#snapshots) whose values may change, and `match` maps paths to matchers that their values must satisfy.",
				Example: `assert.snapshot(order, ignore = ["items[*].added"], match = {"id": like.any("string")})`,
			},
			{
				Name: "fails", Params: "fn, kind = None, match = None, msg = None", Run: counted(fails),
				Doc: "`fn()` fails, with this kind (or one of a list) and a message that matches, and gives the error. " +
					"With no `kind`, only tool and JSON-RPC errors count; with no `match` either, an internal error (-32603) warns unless the script reads its `code` or `message`.",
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
