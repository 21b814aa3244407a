package script

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

const (
	// deepestVerdict is how far into nested lists a verdict is looked for. A list may hold itself.
	deepestVerdict = 3
	mostVerdicts   = 10_000
)

// Outcome is a value that can stand for a failure which did not stop the script, such as the
// result of a call with check = False.
type Outcome interface {
	starlark.Value
	// Unheeded says whether it stands for a failure that the script neither demanded nor went on to
	// check. checks is how many checks the script has made so far.
	Unheeded(checks int) bool
}

// FalseIn describes each False that a returned value is or holds.
func FalseIn(returned starlark.Value) []string {
	return findIn(returned, func(value starlark.Value) bool { return value == starlark.False })
}

// FailureIn is like FalseIn, but also finds each unheeded Outcome, and False in a dict of nothing but booleans.
func FailureIn(returned starlark.Value, checks int) []string {
	if dict, ok := returned.(*starlark.Dict); ok {
		return falseEntries(dict)
	}
	return findIn(returned, func(value starlark.Value) bool {
		outcome, ok := value.(Outcome)
		return value == starlark.False || ok && outcome.Unheeded(checks)
	})
}

// Returned is the failure of a function that returned what FalseIn or FailureIn described.
func Returned(fn starlark.Callable, verdicts []string) *result.Failure {
	failure := result.Failf(result.KindAssertion, "%s returned %s", fn.Name(), verdicts[0]).WithFindings(verdicts...)
	failure.Hint = "use a check such as assert.eq(got, want), which shows what differed"
	if defined, ok := fn.(*starlark.Function); ok {
		failure.Position = result.Position{File: defined.Position().Filename(), Line: int(defined.Position().Line)}
	}
	return failure
}

func falseEntries(dict *starlark.Dict) (found []string) {
	for key, value := range dict.Entries() {
		if value.Type() != "bool" {
			return nil
		}
		if value == starlark.False {
			found = append(found, "a dict with False at ["+result.Shorten(key.String(), 80)+"]")
		}
	}
	return found
}

func findIn(returned starlark.Value, failed func(starlark.Value) bool) (found []string) {
	var path []int
	var visit func(value starlark.Value)
	visit = func(value starlark.Value) {
		switch value.(type) {
		case *starlark.List, starlark.Tuple:
			list := value.(starlark.Indexable)
			for i := 0; len(path) < deepestVerdict && i < list.Len() && len(found) < mostVerdicts; i++ {
				path = append(path, i)
				visit(list.Index(i))
				path = path[:len(path)-1]
			}
		default:
			if failed(value) {
				found = append(found, describeVerdict(returned, path, value))
			}
		}
	}
	visit(returned)
	return found
}

// describeVerdict words a failed value, which the indexes in path lead to from the returned one.
func describeVerdict(returned starlark.Value, path []int, value starlark.Value) string {
	what := value.String()
	if value != starlark.False {
		what = "a failed " + value.Type() + ", " + result.Shorten(what, 300)
	}
	if len(path) == 0 {
		return what
	}
	return fmt.Sprintf("a %s whose item %s is %s", returned.Type(), strings.ReplaceAll(fmt.Sprint(path), " ", "]["), what)
}
