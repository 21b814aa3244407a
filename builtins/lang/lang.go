// Package lang rounds out Starlark with what people who know Python reach for.
package lang

import (
	"math"
	"strconv"

	starmath "go.starlark.net/lib/math"
	startime "go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/script"
	"mcpe2e/engine/script/jsonvalue"
)

// Library holds the general functions and modules.
var Library = api.Library{
	Title: "General",
	Funcs: []*api.Func{{
		Name: "sum", Params: "items, start = 0", Run: sum,
		Doc: "Adds up a list.", Example: `total = sum([item["price"] for item in items])`,
	}, {
		Name: "round", Params: "number, digits = None", Run: round,
		Doc: "Rounds to an int, or to a float with `digits` decimals. Halves round to the even number, as in Python.", Example: `round(total, 2)`,
	}, {
		Name: "struct", Params: "**fields", Doc: "Makes a value with named fields.", Example: `account = struct(name = "test", admin = False)`,
		Run: func(c *api.Call) (starlark.Value, error) {
			return script.NewStruct(c.RestKeywords), nil
		},
	}},
	Modules: []*api.Module{{
		Name: "json",
		Doc:  "JSON, with key order kept and integers exact at any size.",
		Funcs: []*api.Func{{
			Name: "encode", Params: "value", Doc: "Returns a value as JSON text on one line.", Example: `json.encode({"sku": "00742"})`,
			Run: func(c *api.Call) (starlark.Value, error) { return starlark.String(c.Arg("value").JSON(nil)), nil },
		}, {
			Name: "encode_indent", Params: "value", Doc: "Returns a value as JSON text on several lines.", Example: `print(json.encode_indent(result.data))`,
			Run: func(c *api.Call) (starlark.Value, error) {
				value := c.Arg("value")
				value.JSON(nil) // refuses what Indent would only describe
				return starlark.String(jsonvalue.Indent(value.Value, false)), nil
			},
		}, {
			Name: "decode", Params: "text, default = None", Run: decode,
			Doc: "Reads JSON text. Text that is not JSON fails the test, unless a default is given.", Example: `json.decode(result.content[1]["text"])`,
		}},
	}, regexModule, {
		Name: "math", Borrowed: starmath.Module.Members,
		Doc: "Starlark's [math module](https://pkg.go.dev/go.starlark.net/lib/math).",
	}, {
		Name: "time", Borrowed: startime.Module.Members,
		Doc: "Starlark's [time module](https://pkg.go.dev/go.starlark.net/lib/time).",
	}},
	Types: []api.TypeDoc{matchType.Describe()},
}

func sum(c *api.Call) (total starlark.Value, err error) {
	total = c.Arg("start").Value
	for _, item := range c.Arg("items").List() {
		if total, err = starlark.Binary(syntax.PLUS, total, item); err != nil {
			return nil, c.Errorf("%v", err)
		}
	}
	return total, nil
}

func round(c *api.Call) (starlark.Value, error) {
	number, digits := c.Arg("number"), c.Arg("digits")
	if _, whole := number.Value.(starlark.Int); whole && digits.Int() >= 0 {
		return number.Value, nil
	}
	switch places := min(max(digits.Int(), -300), 300); {
	case !digits.Given():
		return starlark.NumberToInt(starlark.Float(math.RoundToEven(number.Float())))
	case places < 0:
		unit := math.Pow10(-places)
		return starlark.Float(math.RoundToEven(number.Float()/unit) * unit), nil
	default:
		rounded, err := strconv.ParseFloat(strconv.FormatFloat(number.Float(), 'f', places, 64), 64)
		return starlark.Float(rounded), err
	}
}

func decode(c *api.Call) (starlark.Value, error) {
	value, err := api.TextAsJSON("the text", c.Arg("text").Text())
	if err != nil && c.Passed("default") {
		return c.Arg("default").Value, nil
	}
	return value, err
}
