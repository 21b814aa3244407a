package script

import (
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// Reaches reports whether code that starts from these frozen values could use a predeclared name:
// by naming it, or through globals, imports, captured variables, defaults and what those hold.
// It runs nothing, so a branch that is never taken counts too.
func Reaches(name string, values ...starlark.Value) bool {
	walk := freezer{seen: map[any]struct{}{}}
	for _, v := range values {
		walk.add(v)
	}
	for len(walk.pending) > 0 {
		last := len(walk.pending) - 1
		v := walk.pending[last]
		walk.pending = walk.pending[:last]
		switch v := v.(type) {
		case *starlark.Function:
			if walk.addNamed(v, name) {
				return true
			}
		case *starlark.Builtin:
			if v.Name() == name || strings.HasPrefix(v.Name(), name+".") {
				return true
			}
			walk.add(v.Receiver())
		case *starlark.List, starlark.Tuple, *starlark.Dict, *starlark.Set, *starlarkstruct.Struct:
			walk.visit(v)
		case Holder:
			for _, held := range v.Held() {
				walk.add(held)
			}
		default:
			if v.Type() == "module" && v.String() == "<module "+name+">" {
				return true
			}
		}
	}
	return false
}

// addNamed adds the values that a function refers to, and says whether it spells the predeclared name.
func (f *freezer) addNamed(fn *starlark.Function, predeclared string) (spelt bool) {
	for i := range fn.NumParams() {
		f.add(fn.ParamDefault(i))
	}
	for i := range fn.NumFreeVars() {
		_, captured := fn.FreeVar(i)
		f.add(captured)
	}
	globals := fn.Globals()
	for _, statement := range bodyOf(fn) {
		syntax.Walk(statement, func(node syntax.Node) bool {
			if ident, ok := node.(*syntax.Ident); ok {
				switch binding, _ := ident.Binding.(*resolve.Binding); {
				case binding == nil:
				case binding.Scope == resolve.Global:
					f.add(globals[ident.Name])
				case binding.Scope == resolve.Predeclared && ident.Name == predeclared:
					spelt = true
				}
			}
			return true
		})
	}
	return spelt
}

func bodyOf(fn *starlark.Function) (body []syntax.Stmt) {
	run, at := instanceOf(fn), placeOf(fn.Position())
	if run == nil {
		return nil
	}
	statements := run.source.tree.Stmts
	after := slices.IndexFunc(statements, func(s syntax.Stmt) bool { return placeOf(syntax.Start(s)).compare(at) > 0 })
	if after < 0 {
		after = len(statements)
	}
	syntax.Walk(statements[after-1], func(node syntax.Node) bool {
		var resolved any
		switch node := node.(type) {
		case *syntax.DefStmt:
			resolved = node.Function
		case *syntax.LambdaExpr:
			resolved = node.Function
		}
		if function, ok := resolved.(*resolve.Function); ok && placeOf(function.Pos) == at {
			body = function.Body
		}
		return body == nil
	})
	return body
}
