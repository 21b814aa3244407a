package script

import (
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Starlark returns the same None from a function that falls off its end as from one whose result
// is None. To tell them apart, the compiler makes the first kind call noValue.

const (
	noValueKey = "<no value>"
	threadKey  = "thread"
)

// point is how far a thread had got.
type point struct {
	steps uint64
	depth int
}

var noValue = starlark.NewBuiltin(noValueKey, func(thread *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if t, ok := thread.Local(threadKey).(*Thread); ok {
		t.noValueAt = point{thread.Steps, thread.CallStackDepth()}
	}
	return starlark.None, nil
})

// markMissingValues rewrites each function that returns a value somewhere, so that it calls noValue
// wherever it returns none: at its end, at a bare `return` and at `return None`. restore undoes that.
func markMissingValues(tree *syntax.File) (restore func()) {
	var undo []func()
	call := func(at syntax.Position) syntax.Expr {
		return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: at, Name: noValueKey}, Lparen: at, Rparen: at}
	}
	syntax.Walk(tree, func(node syntax.Node) bool {
		def, ok := node.(*syntax.DefStmt)
		if !ok {
			return true
		}
		returns := returnsIn(def.Body)
		if !slices.ContainsFunc(returns, hasValue) {
			return true
		}
		for _, statement := range slices.DeleteFunc(returns, hasValue) {
			written := statement.Result
			statement.Result = call(statement.Return)
			undo = append(undo, func() { statement.Result = written })
		}
		body, end := def.Body, syntax.End(def)
		def.Body = append(slices.Clone(body), &syntax.ReturnStmt{Return: end, Result: call(end)})
		undo = append(undo, func() { def.Body, def.Function.(*resolve.Function).Body = body, body })
		return true
	})
	return func() {
		for _, step := range undo {
			step()
		}
	}
}

// returnsIn lists the return statements of a function's body, without those of the functions inside it.
func returnsIn(body []syntax.Stmt) (returns []*syntax.ReturnStmt) {
	for _, statement := range body {
		syntax.Walk(statement, func(node syntax.Node) bool {
			if found, ok := node.(*syntax.ReturnStmt); ok {
				returns = append(returns, found)
			}
			_, isDef := node.(*syntax.DefStmt)
			return !isDef
		})
	}
	return returns
}

func hasValue(statement *syntax.ReturnStmt) bool {
	return statement.Result != nil && !isNamed(statement.Result, "None")
}

// IsProcedure says whether fn is a def that returns no value anywhere.
func IsProcedure(fn starlark.Callable) bool {
	function, ok := fn.(*starlark.Function)
	return !ok || function.Name() != "lambda" && !slices.ContainsFunc(returnsIn(bodyOf(function)), hasValue)
}

// ReturnedNoValue says whether the None that a builtin has just got from a call into the script came
// from a function that returns a value on other paths, either directly or through `return helper()`.
func ReturnedNoValue(thread *starlark.Thread) bool {
	t := thread.Local(threadKey).(*Thread)
	at := t.noValueAt
	t.noValueAt = point{}
	// Handing a value up takes each frame one step. Any further step may have replaced the value.
	frames := at.depth - 1 - thread.CallStackDepth()
	return frames > 0 && thread.Steps-at.steps == uint64(frames)
}
