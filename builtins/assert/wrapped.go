package assert

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
)

// The Python SDK sends a tool's list, text or number as {"result": value}. That dict is never empty and has
// none of the value's elements, so a check that is meant for the value can hold whatever the server answered.

const (
	wrapperKey  = starlark.String("result")
	wrapperHint = `the server wrapped its answer in {"result": ...}; write .data["result"]`
)

// isWrapper reports whether a value is a dict whose only key is "result".
func isWrapper(value starlark.Value) bool {
	dict, isMapping := value.(starlark.Mapping)
	if !isMapping || starlark.Len(value) != 1 {
		return false
	}
	_, found, _ := dict.Get(wrapperKey)
	return found
}

// warnOfWrapper warns if a check looks at a wrapper instead of the value inside it.
func warnOfWrapper(c *api.Call, value starlark.Value) {
	if isWrapper(value) {
		warn(c, "an assertion checks the dict around an answer, not the answer: %s", wrapperHint)
	}
}

// warnOfSearchInWrapper allows the keys that a script may really look for: the wrapper's own, and
// "error", which some servers send in its place.
func warnOfSearchInWrapper(c *api.Call, haystack, needle starlark.Value) {
	if key, _ := needle.(starlark.String); key != wrapperKey && key != "error" {
		warnOfWrapper(c, haystack)
	}
}

// isPlainValue reports whether a value is of a type that the SDK wraps, and so never equals a wrapper.
func isPlainValue(value starlark.Value) bool {
	switch value.(type) {
	case starlark.String, starlark.Int, starlark.Float, starlark.Bool:
		return true
	default:
		return isList(value)
	}
}
