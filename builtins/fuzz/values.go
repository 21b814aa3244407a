package fuzz

import (
	"github.com/tidwall/gjson"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/mcp/sample"
)

// valueFuncs let the standard library make up values and chain ids as the fuzzer does.
var valueFuncs = []*api.Func{{
	Name: "resolve", Params: "root, schema",
	Doc:     "Returns a part of the JSON Schema `root` as one dict: with local references followed, `allOf` merged, and the first alternative that is not null.",
	Example: `assert.eq(fuzz.resolve({}, {"allOf": [{"type": "string"}]})["type"], "string")`,
	Run:     func(c *api.Call) (starlark.Value, error) { return api.FromJSON([]byte(schemaOf(c).JSON())) },
}, {
	Name: "sample", Params: "root, schema, random, depth = 0",
	Doc:     "Generates a typical value for a part of a schema. `random(n)` must return a whole number below `n`. The value is a guess, so validate it.",
	Example: `assert.eq(fuzz.sample({}, {"type": "integer", "minimum": 20}, lambda n: 0), 20)`,
	Run: func(c *api.Call) (starlark.Value, error) {
		return api.FromJSON([]byte(schemaOf(c).Value(randomOf(c), c.Arg("depth").Int())))
	},
}, {
	Name: "variants", Params: "root, schema, random", Run: variants,
	Doc:     "Lists `(name, kind, value)` for the values at the edges of what a part of a schema allows, whose kind is `\"boundary\"`, and just past them, whose kind is `\"invalid\"`.",
	Example: `edges = fuzz.variants({}, {"type": "integer", "maximum": 9}, lambda n: 0)`,
}, {
	Name: "leaves", Params: "value, most_items", Run: leaves,
	Doc:     "Lists `(key, value)` for each scalar in a value, from a limited number of items of each list. `key` is that of the nearest dict, or `\"\"`.",
	Example: `assert.eq(fuzz.leaves({"items": [{"id": 7}]}, 5), [("id", 7)])`,
}, {
	Name: "fit", Params: "argument, tool, key",
	Doc:     "Rates how likely it is, judging by their names, that an argument expects the value under `key` in a tool's answer: 0 for no, 1 for possibly, 2 for likely and 3 for certainly.",
	Example: `assert.eq(fuzz.fit("order_id", "create_order", "id"), 3)`,
	Run: func(c *api.Call) (starlark.Value, error) {
		fit := chain.FitOf(chain.Name{Key: c.Arg("argument").Text()}, chain.Name{Tool: c.Arg("tool").Text(), Key: c.Arg("key").Text()})
		return starlark.MakeInt(int(fit)), nil
	},
}}

func jsonOf(a api.Arg) gjson.Result {
	if !a.Given() {
		return gjson.Result{}
	}
	return gjson.ParseBytes(a.JSON(nil))
}

func schemaOf(c *api.Call) sample.Schema {
	return sample.Resolve(jsonOf(c.Arg("root")), jsonOf(c.Arg("schema")))
}

func randomOf(c *api.Call) sample.Random {
	random := c.Arg("random")
	fn := random.Callable()
	return func(n int) int {
		value, err := c.Scope.Call(fn, starlark.MakeInt(n))
		random.Abort(err)
		drawn := random.Part(value).Int()
		if drawn < 0 || drawn >= n {
			random.Fail("it returned %d, want a number from 0 to %d", drawn, n-1)
		}
		return drawn
	}
}

func variants(c *api.Call) (starlark.Value, error) {
	var found []starlark.Value
	for _, variant := range schemaOf(c).Variants(randomOf(c)) {
		value, err := api.FromJSON([]byte(variant.Value))
		if err != nil {
			return nil, err
		}
		kind := "boundary"
		if variant.Invalid {
			kind = "invalid"
		}
		found = append(found, starlark.Tuple{starlark.String(variant.Name), starlark.String(kind), value})
	}
	return starlark.NewList(found), nil
}

func leaves(c *api.Call) (starlark.Value, error) {
	var found []starlark.Value
	for _, leaf := range chain.Leaves(jsonOf(c.Arg("value")), c.Arg("most_items").Count()) {
		value, err := api.FromJSON([]byte(leaf.Value.Raw))
		if err != nil {
			return nil, err
		}
		found = append(found, starlark.Tuple{starlark.String(leaf.Key), value})
	}
	return starlark.NewList(found), nil
}
