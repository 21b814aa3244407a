package script

import (
	"fmt"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

// deepestVerdict is how far into nested lists a verdict is looked for. A list may hold itself.
const deepestVerdict = 3

// Outcome is a value that can stand for a failure which did not stop the script, such as the
// result of a call with check = False.
type Outcome interface {
	starlark.Value
	// Unheeded says whether it stands for a failure that the script neither demanded nor went on to
	// check. checks is how many checks the script has made so far.
	Unheeded(checks int) bool
}

// FalseIn describes a returned value that is False or holds False, or returns "" for any other.
func FalseIn(returned starlark.Value) string {
	return findIn(returned, func(value starlark.Value) bool { return value == starlark.False })
}

// FailureIn is like FalseIn, but also finds an unheeded Outcome, and False in a dict of nothing but booleans.
func FailureIn(returned starlark.Value, checks int) string {
	if dict, ok := returned.(*starlark.Dict); ok {
		return falseEntry(dict)
	}
	return findIn(returned, func(value starlark.Value) bool {
		outcome, ok := value.(Outcome)
		return value == starlark.False || ok && outcome.Unheeded(checks)
	})
}

// Returned is the failure of a function that returned what FalseIn or FailureIn described.
func Returned(fn starlark.Callable, verdict string) *result.Failure {
	failure := result.Failf(result.KindAssertion, "%s returned %s", fn.Name(), verdict)
	failure.Hint = "assert.eq(got, want) and the other checks say what differed"
	if defined, ok := fn.(*starlark.Function); ok {
		failure.Position = result.Position{File: defined.Position().Filename(), Line: int(defined.Position().Line)}
	}
	return failure
}

func falseEntry(dict *starlark.Dict) (found string) {
	for key, value := range dict.Entries() {
		if value.Type() != "bool" {
			return ""
		}
		if value == starlark.False && found == "" {
			found = "a dict with False at [" + result.Shorten(key.String(), 80) + "]"
		}
	}
	return found
}

func findIn(returned starlark.Value, failed func(starlark.Value) bool) string {
	found, path := find(returned, failed, 0)
	if found == nil {
		return ""
	}
	what := found.String()
	if found != starlark.False {
		what = "a failed " + found.Type() + ", " + result.Shorten(what, 300)
	}
	if path == "" {
		return what
	}
	return fmt.Sprintf("a %s whose item %s is %s", returned.Type(), path, what)
}

func find(value starlark.Value, failed func(starlark.Value) bool, depth int) (found starlark.Value, path string) {
	switch value.(type) {
	case *starlark.List, starlark.Tuple:
		list := value.(starlark.Indexable)
		for i := 0; depth < deepestVerdict && i < list.Len(); i++ {
			if found, path := find(list.Index(i), failed, depth+1); found != nil {
				return found, fmt.Sprintf("[%d]%s", i, path)
			}
		}
	default:
		if failed(value) {
			return value, ""
		}
	}
	return nil, ""
}
