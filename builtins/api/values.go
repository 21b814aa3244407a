package api

import (
	"net/http"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
	"mcpe2e/engine/script/jsonvalue"
)

// FromJSON decodes what a server sent. Nothing gives None.
func FromJSON(raw []byte) (starlark.Value, error) {
	if raw == nil {
		return starlark.None, nil
	}
	value, err := jsonvalue.Decode(raw)
	if err != nil {
		return nil, result.Failf(result.KindProtocol, "the server's JSON cannot be read: %v", err)
	}
	return value, nil
}

// ListFromJSON decodes each of several documents.
func ListFromJSON(documents [][]byte) (starlark.Value, error) {
	values := make([]starlark.Value, len(documents))
	for i, raw := range documents {
		var err error
		if values[i], err = FromJSON(raw); err != nil {
			return nil, err
		}
	}
	return starlark.NewList(values), nil
}

// TextAsJSON decodes text that a script expects to be JSON. what names the text in the failure.
func TextAsJSON(what, text string) (starlark.Value, error) {
	value, err := jsonvalue.Decode([]byte(text))
	if err != nil {
		failure := result.Failf(result.KindAssertion, "%s is not JSON: %v", what, err)
		failure.Got, failure.Hint = starlark.String(result.Shorten(text, 2000)).String(), "use .text to read it as a string"
		return nil, failure
	}
	return value, nil
}

// List makes a list of what convert gives for each item.
func List[T any, V starlark.Value](items []T, convert func(T) V) *starlark.List {
	values := make([]starlark.Value, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return starlark.NewList(values)
}

// Strings makes a list of strings.
func Strings(texts []string) *starlark.List {
	return List(texts, func(text string) starlark.String { return starlark.String(text) })
}

// Optional gives a float, or None.
func Optional(number *float64) starlark.Value {
	if number == nil {
		return starlark.None
	}
	return starlark.Float(*number)
}

// Dict makes a dict, in the order of its keys.
func Dict(entries starlark.StringDict) *starlark.Dict {
	dict := starlark.NewDict(len(entries))
	for _, key := range entries.Keys() {
		_ = dict.SetKey(starlark.String(key), entries[key]) // a string key and a new dict cannot fail
	}
	return dict
}

// Headers makes a dict of HTTP headers, with names in lower case.
func Headers(header http.Header) *starlark.Dict {
	entries := starlark.StringDict{}
	for name, values := range header {
		entries[strings.ToLower(name)] = starlark.String(strings.Join(values, ", "))
	}
	return Dict(entries)
}

// Struct makes a struct.
func Struct(fields starlark.StringDict) script.Struct {
	return script.Struct{Struct: starlarkstruct.FromStringDict(starlarkstruct.Default, fields)}
}
