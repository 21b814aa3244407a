package script

import (
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
)

// loop is a for, a while or a comprehension. As in Python, its passes share their variables, so a
// function that is called after the loop sees only the values of the last pass.
type loop struct {
	all assignments
	// own holds the assignments that the loop makes.
	own assignments
}

// sharedLoopVariables finds the functions that outlive a pass of a loop, as tests, as clean-ups or in
// a collection, and that read a variable which the next pass changes.
func sharedLoopVariables(src *source, all assignments, node syntax.Node) (found []*result.Failure) {
	var kept []*resolve.Function
	switch node := node.(type) {
	case *syntax.ForStmt, *syntax.WhileStmt:
	case *syntax.Comprehension:
		kept = all.functionsIn(node.Body)
	default:
		return nil
	}
	l := loop{all: all, own: assignments{}}
	walkOutsideFunctions(node, l.own.record)
	last := onLastPass(node)
	walkOutsideFunctions(node, func(inner syntax.Node) {
		if !last[inner] {
			kept = append(kept, l.keptBy(inner)...)
		}
	})
	for _, fn := range kept {
		if name := all.firstRead(fn, l.changes); name != nil && name.NamePos.Filename() == src.path {
			found = append(found, src.failf(spanOf(name), "%s changes in a loop, and this function runs later, so it sees only the last value", name.Name).
				WithHint("give the function a parameter "+name.Name+" = "+name.Name+", or for a test write test(fn, cases = [...])"))
		}
	}
	return found
}

// onLastPass returns the nodes after which the loop always ends, because their block ends in break or return.
func onLastPass(loop syntax.Node) map[syntax.Node]bool {
	last := map[syntax.Node]bool{}
	mark := func(block []syntax.Stmt) {
		if len(block) == 0 {
			return
		}
		_, returns := block[len(block)-1].(*syntax.ReturnStmt)
		if branch, ok := block[len(block)-1].(*syntax.BranchStmt); returns || ok && branch.Token == syntax.BREAK {
			for _, statement := range block {
				walkOutsideFunctions(statement, func(node syntax.Node) { last[node] = true })
			}
		}
	}
	syntax.Walk(loop, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.IfStmt:
			mark(node.True)
			mark(node.False)
			return true
		default:
			return node == loop // A break in an inner loop does not end this one.
		}
	})
	return last
}

// changes reports whether a variable may differ from one pass to the next.
func (l loop) changes(v variable) bool {
	values := l.own[v]
	if len(values) != 1 {
		return len(values) > 1
	}
	if fn := functionOf(values[0]); fn != nil {
		// Only its defaults belong to one pass. The caller goes on to look at its body.
		return slices.ContainsFunc(fn.Params, l.varies)
	}
	return values[0] == nil || l.varies(values[0].(syntax.Expr))
}

// varies reports whether an expression makes a call or reads a variable that the loop assigns.
func (l loop) varies(x syntax.Expr) (varies bool) {
	walkAll(x, func(node syntax.Node) { varies = varies || l.own[variableOf(node)] != nil })
	return varies || makesCall(x)
}

// keptBy returns the functions that a node keeps for after this pass.
func (l loop) keptBy(node syntax.Node) (kept []*resolve.Function) {
	outlivesPass := func(collection syntax.Expr) bool {
		v := variableOf(collection)
		return v != nil && !slices.ContainsFunc(l.own[v], func(value syntax.Node) bool { return value != nil })
	}
	switch node := node.(type) {
	case *syntax.AssignStmt:
		if entry, ok := node.LHS.(*syntax.IndexExpr); ok && outlivesPass(entry.X) && l.varies(entry.Y) {
			return append(l.all.functionsIn(entry.Y), l.all.functionsIn(node.RHS)...)
		}
		if node.Op == syntax.PLUS_EQ && outlivesPass(node.LHS) {
			return l.all.functionsIn(node.RHS)
		}
	case *syntax.CallExpr:
		if method, ok := node.Fn.(*syntax.DotExpr); ok && isNamed(method.Name, "append", "extend", "insert") && outlivesPass(method.X) {
			return l.all.functionsIn(&syntax.TupleExpr{List: node.Args})
		}
		for _, arg := range l.all.deferredBy(node, nil) {
			kept = append(kept, l.all.functionsIn(arg)...)
		}
	}
	return kept
}

// deferredBy returns the arguments that a call registers to run later, itself or through the
// script's own helpers. callers are the helpers that are already being looked into.
func (a assignments) deferredBy(call *syntax.CallExpr, callers []*resolve.Function) (args []syntax.Expr) {
	if isBuiltin(call.Fn, "test", "cleanup") && len(call.Args) > 0 {
		arg := argumentOf(call, 0, "fn")
		if wrapper, ok := arg.(*syntax.CallExpr); ok {
			return wrapper.Args
		} else if arg != nil {
			return []syntax.Expr{arg}
		}
	}
	const deepest = 2
	for _, helper := range a.functions(call.Fn) {
		for _, param := range parametersOf(helper) {
			arg := argumentOf(call, param.position, param.name.Name)
			if len(callers) < deepest && arg != nil && (len(callers) > 0 || a.functionsIn(arg) != nil) && a.defers(append(callers, helper), param.name) {
				args = append(args, arg)
			}
		}
	}
	return args
}

// defers reports whether the last of the helpers registers its parameter, or a function that uses it, to run later.
func (a assignments) defers(helpers []*resolve.Function, param variable) (defers bool) {
	isParam := func(v variable) bool { return v == param }
	usesParam := func(fn *resolve.Function) bool { return a.firstRead(fn, isParam) != nil }
	walkBody(helpers[len(helpers)-1], func(node syntax.Node) {
		if call, ok := node.(*syntax.CallExpr); ok {
			for _, arg := range a.deferredBy(call, helpers) {
				defers = defers || isParam(variableOf(arg)) || slices.ContainsFunc(a.functionsIn(arg), usesParam)
			}
		}
	})
	return defers
}

// firstRead returns the first use of a wanted variable in a function, or in those that it names.
// A function's own locals do not count, since each call has new ones.
func (a assignments) firstRead(fn *resolve.Function, wanted func(variable) bool) (found *syntax.Ident) {
	seen := map[*resolve.Function]bool{}
	for pending := []*resolve.Function{fn}; len(pending) > 0 && found == nil; pending = pending[1:] {
		current := pending[0]
		if seen[current] {
			continue
		}
		seen[current] = true
		walkBody(current, func(node syntax.Node) {
			v := variableOf(node)
			if v == nil || found != nil {
				return
			}
			if wanted(v) && !slices.ContainsFunc(current.Locals, func(local *resolve.Binding) bool { return local.First == v }) {
				found = node.(*syntax.Ident)
			}
			pending = append(pending, a.functions(node)...)
		})
	}
	return found
}
