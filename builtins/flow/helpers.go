package flow

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/mutation"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/tracing"
)

// Helpers is the library that steers a test.
var Helpers = api.Library{
	Title: "Inside a test",
	Funcs: []*api.Func{{
		Name: "step", Params: "name", Run: step,
		Doc: "Starts a named step, which lasts until the next one. The name appears in reports, in failures and in a load test's metrics.", Example: `step("pay")`,
	}, {
		Name: "skip", Params: "why", Doc: "Ends the test as skipped. At the top level it skips the file.", Example: `skip("the server has no prompts")`,
		Run: func(c *api.Call) (starlark.Value, error) { return nil, &runner.Skip{Reason: c.Arg("why").Text()} },
	}, {
		Name: "fail", Params: "msg, *more", Run: fail,
		Doc: "Ends the test as failed.", Example: `fail("no product is in stock")`,
	}, {
		Name: "sleep", Params: "duration", Run: sleep,
		Doc: "Waits for a duration. In a load test the wait counts towards the iteration's time, unlike `think`.", Example: `sleep("250ms")`,
	}, {
		Name: "eventually", Params: `fn, timeout = "10s", every = "100ms"`, Run: eventually,
		Doc: "Retries `fn()` until it succeeds, and returns its result. It tries again if `fn` fails a check or a call, " +
			"or returns False, zero or something empty, or returns None from a try that made no check. " +
			"A `def` that never returns a value succeeds if it does not fail. If the `def` returns a value anywhere, then reaching its end or `return None` means that it must be tried again. " +
			"No try begins after `timeout`, but one that has begun runs to its end.",
		Example: `eventually(lambda: client.call("get_order", {"order": id}).data["status"] == "paid", timeout = "5s")`,
	}, {
		Name: "parallel", Params: "fn, items", Run: parallel,
		Doc:     "Calls `fn(item)` for all the items concurrently, and returns the results in order. The items, and the values that `fn` refers to, become read-only (frozen).",
		Example: `replies = parallel(lambda n: client.call("echo", {"message": str(n)}), range(20))`,
	}, {
		Name: "fixture", Params: `fn, *, scope = "file"`, Run: newFixture,
		Doc: "Defines a fixture: returns a function that runs `fn` on first use, and from then on returns the same read-only value. `scope` says how long that value, and whatever `fn` opens, lasts: " +
			"for the `\"run\"`, the `\"file\"` or the `\"test\"`. Only with the scope `\"test\"` can `fn` take `client`, `row` and `ctx`. See [Fixtures](scripts.md#fixtures).",
		Example: `catalog = fixture(lambda: mcp.connect(shop).read("shop://catalog").data)`,
	}, {
		Name: "cleanup", Params: "fn", Run: cleanup,
		Doc:     "Registers `fn` to run when the iteration, test or file ends, even after a failure. Clean-ups run in reverse order, before clients close, and are not timed. If `fn` fails or returns False, the test fails.",
		Example: `cleanup(lambda: client.call("delete_note", {"id": note["id"]}))`,
	}},
}

func step(c *api.Call) (starlark.Value, error) {
	name := c.Arg("name")
	if name.Text() == "" {
		name.Reject("a name")
	}
	if c.Scope.Place == runner.InParallel {
		return nil, c.Scope.Refuse("step()").WithHint("steps cannot overlap; call step() once, before parallel()")
	}
	c.Scope.Step(name.Text())
	tracing.Current(c.Scope.Ctx).Step(name.Text())
	return nil, nil
}

func fail(c *api.Call) (starlark.Value, error) {
	var words []string
	for _, value := range append(starlark.Tuple{c.Arg("msg").Value}, c.Rest...) {
		word, isText := starlark.AsString(value)
		if !isText {
			word = value.String()
		}
		words = append(words, word)
	}
	return nil, result.Failf(result.KindAssertion, "%s", strings.Join(words, " "))
}

func sleep(c *api.Call) (starlark.Value, error) {
	duration := c.Arg("duration").Duration()
	if err := c.Scope.SideEffect("sleep()"); err != nil {
		return nil, err
	}
	return nil, c.Scope.Sleep(duration)
}

func parallel(c *api.Call) (starlark.Value, error) {
	results, err := c.Scope.Parallel(c.Arg("fn").Callable(), c.Arg("items").List())
	return starlark.NewList(results), err
}

func cleanup(c *api.Call) (starlark.Value, error) {
	c.Scope.Owner.Cleanup(c.Arg("fn").Callable())
	return nil, nil
}

func newFixture(c *api.Call) (starlark.Value, error) {
	lifetime := slices.Index(runner.Lifetimes, c.Arg("scope").Text())
	if lifetime < 0 {
		c.Arg("scope").Reject(`"run", "file" or "test"`)
	}
	made, err := runner.NewFixture(c.Thread, c.Arg("fn").Function(), runner.Lifetime(lifetime))
	return fixture{made}, err
}

// fixture is what fixture() gives: a function of no arguments.
type fixture struct{ *runner.Fixture }

func (f fixture) Name() string           { return f.Fn.Name() }
func (f fixture) String() string         { return "<fixture " + f.Name() + ">" }
func (f fixture) Type() string           { return "fixture" }
func (f fixture) Truth() starlark.Bool   { return true }
func (f fixture) Hash() (uint32, error)  { return f.Fn.Hash() }
func (f fixture) Held() []starlark.Value { return []starlark.Value{f.Fn.Function} }
func (f fixture) Freeze()                {}

func (f fixture) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if err := starlark.UnpackPositionalArgs(f.Name(), args, kwargs, 0); err != nil {
		return nil, err
	}
	s := runner.ScopeOf(thread)
	if err := mutation.TapeOf(s).UseFixture(s, f.Fixture); err != nil {
		return nil, err
	}
	return f.Value(s)
}
