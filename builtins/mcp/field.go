package mcp

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

var fieldMethod = api.Method[*answer]{
	Name: "field", Params: `*path, of = "the answer"`, Run: (*answer).field,
	Doc: "Returns the part of `.data` at this path of keys and indexes. If there is none, the test fails with a message " +
		"that says what is there instead. `of` is the name that the message uses for the result.",
	Example: `price = client.call("search", {"query": "kettle"}).field("items", 0, "price")`,
}

func (a *answer) field(c *api.Call) (starlark.Value, error) {
	of := c.Arg("of").Text()
	value, err := a.decoded()
	switch {
	case err != nil && a.Error != nil:
		return nil, result.Failf(result.KindAssertion, "%s has no fields, because it is an error: %s", of, a.Error.Message)
	case err != nil:
		failure := result.Failf(result.KindAssertion, "%s has no fields, because it is plain text and not JSON", of)
		failure.Got = result.Shorten(a.text(), 2000)
		return nil, failure
	}
	for i, part := range c.Rest {
		if part.Type() != "string" && part.Type() != "int" {
			return nil, c.Errorf("a path holds names and indexes, not %s", api.Describe(part))
		}
		next := partOf(value, part)
		if next == nil {
			return nil, result.Failf(result.KindAssertion, "%s has no field %s; %s", of, pathText(c.Rest[:i+1]), instead(value, c.Rest[:i], part))
		}
		value = next
	}
	return value, nil
}

// partOf returns nil if value has no such part. A negative index counts from the end.
func partOf(value, part starlark.Value) starlark.Value {
	switch value := value.(type) {
	case *starlark.Dict:
		if member, found, _ := value.Get(part); found { // names and indexes can be hashed
			return member
		}
	case *starlark.List:
		if index, err := starlark.AsInt32(part); err == nil && -value.Len() <= index && index < value.Len() {
			return value.Index((index + value.Len()) % value.Len())
		}
	}
	return nil
}

// instead says what the value at a path has, given that it lacks a part.
func instead(value starlark.Value, path starlark.Tuple, part starlark.Value) string {
	place := "it"
	if len(path) > 0 {
		place = pathText(path)
	}
	name, isName := starlark.AsString(part)
	switch value := value.(type) {
	case *starlark.Dict:
		var names []string
		for _, key := range value.Keys() {
			text, _ := starlark.AsString(key) // the keys of JSON are strings
			names = append(names, result.Shorten(text, 100))
		}
		if nearest := suggest.Nearest(name, names); nearest != "" {
			return "did you mean " + nearest + "?"
		}
		return suggest.Hint("", names, "fields of "+place)
	case *starlark.List:
		switch {
		case value.Len() == 0:
			return place + " is an empty list"
		case isName:
			return fmt.Sprintf("%s is a list, so name one of its items, as in %s[0].%s", place, pathText(path), name)
		}
		return fmt.Sprintf("%s is a list whose last item is %s[%d]", place, pathText(path), value.Len()-1)
	case starlark.NoneType:
		return place + " is null"
	}
	return place + " is a single value, with no fields"
}

// pathText writes a path as in items[0].sku.
func pathText(path starlark.Tuple) string {
	var text strings.Builder
	for _, part := range path {
		if name, isName := starlark.AsString(part); isName {
			text.WriteString("." + name)
		} else {
			text.WriteString("[" + part.String() + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}
