package flow

import (
	"math"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/run/runner"
)

type actor = *runner.Actor

// ContextType is the ctx parameter.
var ContextType = &api.Type[actor]{
	Name: "ctx",
	Doc:  "The `ctx` parameter of a test or a load function. It says which virtual user, iteration and trial is running.",
	Fields: []api.Field[actor]{
		api.Plain("vu", "The number of the virtual user, counted from 1. Outside a load test it is 1.", func(a actor) starlark.Int { return starlark.MakeInt(a.VU) }),
		api.Plain("iteration", "How many iterations this user has run before this one.", func(a actor) starlark.Int { return starlark.MakeInt64(a.Iteration) }),
		api.Plain("trial", "The number of the trial, counted from 1.", func(a actor) starlark.Int { return starlark.MakeInt(a.Trial) }),
		api.Plain("server", "The server that `client` connects to, or None.", func(a actor) starlark.Value {
			if a.Server == nil {
				return starlark.None
			}
			return mcp.ServerType.New(a.Server)
		}),
		api.Plain("state", "A dict that a virtual user keeps from one iteration to the next.", actor.State),
		api.Plain("shared", "The load's `shared` data, which is read-only, or None.", func(a actor) starlark.Value { return a.Shared }),
	},
	Methods: []api.Method[actor]{{
		Name: "unique", Doc: "Returns a string that is unique across all calls and runs.", Example: `email = ctx.unique() + "@example.com"`,
		Run: func(a actor, _ *api.Call) (starlark.Value, error) { return starlark.String(a.Unique()), nil },
	}, {
		Name: "randint", Params: "a, b", Run: randomInt,
		Doc: "Returns a random integer from `a` to `b`, both included. The same `--seed` repeats it.", Example: `quantity = ctx.randint(1, 3)`,
	}, {
		Name: "choice", Params: "xs", Run: choose,
		Doc: "Returns a random element of a list. The same `--seed` repeats it.", Example: `query = ctx.choice(["kettle", "mug"])`,
	}},
	Held:   func(a actor) []starlark.Value { return []starlark.Value{a.State()} },
	Frozen: actor.NoteStateFrozen,
}

func randomInt(a actor, c *api.Call) (starlark.Value, error) {
	low, high := c.Arg("a").Int(), c.Arg("b").Int()
	span := uint64(high - low)
	if high < low || span == math.MaxUint64 {
		return nil, c.Errorf("cannot choose from %d to %d", low, high)
	}
	return starlark.MakeInt(low + int(a.RandomBelow(span+1))), nil
}

func choose(a actor, c *api.Call) (starlark.Value, error) {
	choices := api.As[starlark.Indexable](c.Arg("xs"), "a list")
	if choices.Len() == 0 {
		return nil, c.Errorf("the list is empty")
	}
	return choices.Index(int(a.RandomBelow(uint64(choices.Len())))), nil
}
