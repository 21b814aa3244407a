package script

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
)

// matcherModule is the builtin whose functions return matchers.
const matcherModule = "like"

// comparedMatcher finds a matcher that is an operand of ==, != or in. The interpreter has no hook for those between
// values of different types, so their answer would be the same whatever the server did. The program must have been linked.
func comparedMatcher(program *Program) (failure *result.Failure) {
	programs := withImports(program)
	if !slices.ContainsFunc(programs, mayMakeMatchers) {
		return nil
	}
	all := assignmentsIn(programs)
	for _, each := range programs {
		walkAll(each.source.tree, func(node syntax.Node) {
			if fn := functionOf(node); fn != nil {
				for _, param := range parametersOf(fn) {
					all.add(param.name, nil) // A caller may pass anything.
				}
			}
		})
	}
	holds := func(node syntax.Node) bool { return all.holdsMatcher(node, nil) }
	walkAll(program.source.tree, func(node syntax.Node) {
		comparison, ok := node.(*syntax.BinaryExpr)
		if !ok || failure != nil {
			return
		}
		var found bool
		switch x, y := comparison.X, comparison.Y; comparison.Op {
		case syntax.EQL, syntax.NEQ:
			found = holds(x) != holds(y) && !isNamed(x, "None") && !isNamed(y, "None")
		case syntax.IN, syntax.NOT_IN:
			found = holds(x) || all.every(y, nil, func(value syntax.Node, seen []syntax.Node) bool {
				return !makesDict(value) && all.holdsMatcher(value, seen[:len(seen)-1]) // Of a dict, only the keys are searched.
			})
		}
		if found {
			failure = program.source.failf(spanOf(comparison), "%s does not know matchers, so this comparison checks nothing", comparison.Op).
				WithHint("write " + checkFor[comparison.Op])
		}
	})
	return failure
}

func mayMakeMatchers(program *Program) bool {
	return slices.ContainsFunc(program.source.lines, func(line string) bool { return strings.Contains(line, matcherModule+".") })
}

func makesDict(node syntax.Node) bool {
	_, isLiteral := node.(*syntax.DictExpr)
	comprehension, isComprehension := node.(*syntax.Comprehension)
	return isLiteral || isComprehension && comprehension.Curly
}

// holdsMatcher reports whether an expression is certain to be a matcher, or a list or a dict with one inside.
func (a assignments) holdsMatcher(node syntax.Node, seen []syntax.Node) bool {
	return a.every(node, seen, func(value syntax.Node, seen []syntax.Node) bool {
		switch value := value.(type) {
		case *syntax.CallExpr:
			method, ok := value.Fn.(*syntax.DotExpr)
			return ok && isBuiltin(method.X, matcherModule)
		case *syntax.Comprehension:
			return a.holdsMatcher(value.Body, seen)
		case syntax.Expr:
			return slices.ContainsFunc(elementsOf(value), func(part syntax.Expr) bool { return a.holdsMatcher(part, seen) })
		}
		return false
	})
}

// every follows variables and calls of the script's own functions, and reports whether each expression that
// the node may stand for satisfies ok. seen holds the nodes on the way to it, since a value may depend on itself.
func (a assignments) every(node syntax.Node, seen []syntax.Node, ok func(value syntax.Node, seen []syntax.Node) bool) bool {
	const deepest = 12
	if node == nil || len(seen) > deepest || slices.Contains(seen, node) {
		return false
	}
	seen = append(slices.Clip(seen), node)
	values := a[variableOf(node)]
	switch node := node.(type) {
	case *syntax.ParenExpr:
		values = []syntax.Node{node.X}
	case *syntax.CallExpr:
		for _, fn := range a.functions(node.Fn) {
			for _, statement := range returnsIn(fn.Body) {
				values = append(values, statement.Result)
			}
		}
	}
	if len(values) == 0 {
		return ok(node, seen)
	}
	return !slices.ContainsFunc(values, func(value syntax.Node) bool { return !a.every(value, seen, ok) })
}
