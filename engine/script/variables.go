package script

import (
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"
)

// variable identifies a variable by the name that first binds it. Every use, even from a nested
// function, resolves to the same one.
type variable = *syntax.Ident

// variableOf returns nil unless the node names a variable of a script.
func variableOf(node syntax.Node) variable {
	if binding := bindingOf(node); binding != nil {
		return binding.First
	}
	return nil
}

func bindingOf(node syntax.Node) (binding *resolve.Binding) {
	if name, ok := node.(*syntax.Ident); ok {
		binding, _ = name.Binding.(*resolve.Binding)
	}
	return binding
}

// isBuiltin reports whether the node is one of these names, and the script has not redefined it.
func isBuiltin(node syntax.Node, names ...string) bool {
	binding := bindingOf(node)
	return binding != nil && binding.First == nil && isNamed(node, names...)
}

// assignments maps each variable to all that is assigned to it anywhere: an expression, a def, the
// name in an imported file, or nil where the source does not show the value. Arguments are not included.
type assignments map[variable][]syntax.Node

func assignmentsIn(programs []*Program) assignments {
	all := assignments{}
	for _, program := range programs {
		syntax.Walk(program.source.tree, func(node syntax.Node) bool {
			all.record(node)
			if load, ok := node.(*syntax.LoadStmt); ok {
				for i, name := range load.To {
					all.add(name, program.imports[load.ModuleName()].global(load.From[i].Name))
				}
			}
			return true
		})
	}
	return all
}

// record adds what the node itself assigns.
func (a assignments) record(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.AssignStmt:
		if node.Op == syntax.EQ {
			a.add(node.LHS, node.RHS)
		} else {
			a.add(node.LHS, nil)
		}
	case *syntax.DefStmt:
		a.add(node.Name, node)
	case *syntax.ForStmt:
		a.add(node.Vars, nil)
	case *syntax.ForClause:
		a.add(node.Vars, nil)
	}
}

func (a assignments) add(target syntax.Expr, value syntax.Node) {
	if v := variableOf(target); v != nil {
		a[v] = append(a[v], value)
	}
	for _, part := range elementsOf(target) {
		a.add(part, nil)
	}
}

// functions returns the functions that a def, a lambda or a name may stand for.
func (a assignments) functions(node syntax.Node) (found []*resolve.Function) {
	for pending, i := []syntax.Node{node}, 0; i < len(pending); i++ {
		if fn := functionOf(pending[i]); fn != nil {
			found = append(found, fn)
		}
		for _, value := range a[variableOf(pending[i])] {
			if (functionOf(value) != nil || variableOf(value) != nil) && !slices.Contains(pending, value) {
				pending = append(pending, value)
			}
		}
	}
	return found
}

// functionsIn returns the functions that an expression is, or holds in a list, tuple or dict.
func (a assignments) functionsIn(x syntax.Expr) []*resolve.Function {
	found := a.functions(x)
	for _, part := range elementsOf(x) {
		found = append(found, a.functionsIn(part)...)
	}
	return found
}

// functionOf returns nil unless the node is a def or a lambda.
func functionOf(node syntax.Node) (fn *resolve.Function) {
	switch node := node.(type) {
	case *syntax.DefStmt:
		fn, _ = node.Function.(*resolve.Function)
	case *syntax.LambdaExpr:
		fn, _ = node.Function.(*resolve.Function)
	}
	return fn
}

// elementsOf returns what brackets enclose, the two sides of a dict's entry, or a keyword argument's value.
func elementsOf(x syntax.Expr) []syntax.Expr {
	switch x := x.(type) {
	case *syntax.ParenExpr:
		return []syntax.Expr{x.X}
	case *syntax.TupleExpr:
		return x.List
	case *syntax.ListExpr:
		return x.List
	case *syntax.DictExpr:
		return x.List
	case *syntax.DictEntry:
		return []syntax.Expr{x.Key, x.Value}
	}
	if name, value := keywordOf(x); name != nil {
		return []syntax.Expr{value}
	}
	return nil
}

// keywordOf splits an argument or a parameter of the form name = value. Otherwise it returns nils.
func keywordOf(x syntax.Expr) (name *syntax.Ident, value syntax.Expr) {
	if pair, ok := x.(*syntax.BinaryExpr); ok && pair.Op == syntax.EQ {
		return pair.X.(*syntax.Ident), pair.Y
	}
	return nil, nil
}

// isStarred recognises *args and **kwargs.
func isStarred(x syntax.Expr) bool {
	star, ok := x.(*syntax.UnaryExpr)
	return ok && (star.Op == syntax.STAR || star.Op == syntax.STARSTAR)
}

// argumentOf returns what a call passes for a parameter, or nil. The position of a keyword-only parameter is -1.
func argumentOf(call *syntax.CallExpr, position int, name string) syntax.Expr {
	for i, arg := range call.Args {
		if keyword, value := keywordOf(arg); keyword != nil && keyword.Name == name {
			return value
		} else if keyword == nil && i == position && !isStarred(arg) {
			return arg
		}
	}
	return nil
}

// parameter is a named parameter of a script's function.
type parameter struct {
	name *syntax.Ident
	// position is -1 for a keyword-only parameter.
	position int
	optional bool
}

func parametersOf(fn *resolve.Function) (params []parameter) {
	starred := false
	for position, param := range fn.Params {
		if starred = starred || isStarred(param); starred {
			position = -1
		}
		if name, _ := keywordOf(param); name != nil {
			params = append(params, parameter{name, position, true})
		} else if name, ok := param.(*syntax.Ident); ok {
			params = append(params, parameter{name, position, false})
		}
	}
	return params
}

// walkBody visits every node of a function's body, which leaves out its parameters' defaults.
func walkBody(fn *resolve.Function, visit func(syntax.Node)) {
	for _, statement := range fn.Body {
		walkAll(statement, visit)
	}
}

func walkAll(root syntax.Node, visit func(syntax.Node)) {
	syntax.Walk(root, func(node syntax.Node) bool {
		if node != nil {
			visit(node)
		}
		return true
	})
}

// walkOutsideFunctions visits the nodes that run when root does: a def or a lambda, but not its body.
func walkOutsideFunctions(root syntax.Node, visit func(syntax.Node)) {
	syntax.Walk(root, func(node syntax.Node) bool {
		if node != nil {
			visit(node)
		}
		_, isDef := node.(*syntax.DefStmt)
		_, isLambda := node.(*syntax.LambdaExpr)
		return !isDef && !isLambda
	})
}
