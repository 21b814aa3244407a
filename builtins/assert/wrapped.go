package assert

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/script"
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

var plainLen = starlark.Universe["len"].(*starlark.Builtin)

// Len is Starlark's len, with a warning for a wrapper, whose length is 1 even around an empty list.
// The standard library is exempt, since it measures any JSON that a server sends.
var Len = starlark.NewBuiltin("len", func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) == 1 && isWrapper(args[0]) && script.CalledByUser(thread) {
		runner.ScopeOf(thread).Warn(result.Warnf(result.WarnScript, "len() counts the dict around an answer, so it always returns 1: %s", wrapperHint))
	}
	return plainLen.CallInternal(thread, args, kwargs)
})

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
