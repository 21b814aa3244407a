package script

import (
	"maps"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// Declaration is what is known of a builtin, a module or a type without running a script.
// A nil Declaration stands for a value of which nothing is known.
type Declaration struct {
	Name string
	// Members holds every attribute.
	Members map[string]*Declaration
	// CheckArguments returns the error that a call with so many positional arguments and these
	// keywords would end in. It is nil where the value cannot be called.
	CheckArguments func(positional int, keywords []string) error
	Returns        *Declaration
}

// Declarations describe the values that a script does not define itself.
type Declarations struct {
	// Names holds the predeclared names, and Parameters those that the runner fills in a test.
	Names, Parameters map[string]*Declaration
}

// Check finds attributes that do not exist and calls with the wrong arguments, in the programs and
// their imports. It reports only what must fail if it is reached, and skips values that it cannot trace.
func (d Declarations) Check(programs []*Program) (found []*result.Failure) {
	programs = withImports(programs...)
	c := &checker{
		Declarations: d, assigned: assignmentsIn(programs), filled: map[variable]bool{},
		passed: map[variable][]syntax.Expr{}, parameters: map[variable]bool{}, known: map[variable]*Declaration{},
	}
	for _, program := range programs {
		for _, def := range testDefs(program.source.tree) {
			if len(c.assigned[variableOf(def.Name)]) == 1 {
				c.fill(functionOf(def))
			}
		}
		walkAll(program.source.tree, c.learn)
	}
	for _, program := range programs {
		syntax.Walk(program.source.tree, func(node syntax.Node) bool {
			if failure := c.check(program.source, node); failure != nil {
				found = append(found, failure)
			}
			return !expectsScriptError(node)
		})
	}
	return found
}

// checker traces variables back to declared values, without regard to the order of statements.
type checker struct {
	Declarations
	assigned assignments
	// parameters holds every parameter, filled those that the runner fills, and passed what scripts pass.
	parameters, filled map[variable]bool
	passed             map[variable][]syntax.Expr
	known              map[variable]*Declaration
}

func (c *checker) fill(fn *resolve.Function) {
	for _, param := range parametersOf(fn) {
		c.filled[param.name] = true
	}
}

// learn records what a node shows about parameters.
func (c *checker) learn(node syntax.Node) {
	if fn := functionOf(node); fn != nil {
		for _, param := range fn.Params {
			walkAll(param, func(name syntax.Node) {
				if v := variableOf(name); v != nil && syntax.Node(v) == name {
					c.parameters[v] = true
				}
			})
		}
	}
	call, ok := node.(*syntax.CallExpr)
	switch {
	case !ok || len(call.Args) == 0:
	case isBuiltin(call.Fn, "type", "hasattr", "dir"):
		// A script that asks what a value is expects more than one answer.
		c.known[variableOf(call.Args[0])] = nil
	case isBuiltin(call.Fn, "test", "load", "load_test", "capacity", "scenario"):
		for _, fn := range c.assigned.functionsIn(&syntax.TupleExpr{List: call.Args}) {
			c.fill(fn)
		}
	default:
		for _, fn := range c.assigned.functions(call.Fn) {
			for _, param := range parametersOf(fn) {
				c.passed[param.name] = append(c.passed[param.name], argumentOf(call, param.position, param.name.Name))
			}
		}
	}
}

func (c *checker) declarationOf(node syntax.Node) *Declaration {
	switch node := node.(type) {
	case *syntax.ParenExpr:
		return c.declarationOf(node.X)
	case *syntax.DotExpr:
		if owner := c.declarationOf(node.X); owner != nil {
			return owner.Members[node.Name.Name]
		}
	case *syntax.CallExpr:
		if fn := c.declarationOf(node.Fn); fn != nil {
			return fn.Returns
		}
	case *syntax.Ident:
		if v := variableOf(node); v != nil {
			return c.trace(v)
		}
		return c.Names[node.Name]
	}
	return nil
}

// trace returns the declaration that all of a variable's values share.
func (c *checker) trace(v variable) *Declaration {
	if known, ok := c.known[v]; ok {
		return known
	}
	c.known[v] = nil // Its value may depend on itself.
	var all []*Declaration
	if c.parameters[v] {
		all = append(all, c.traceParameter(v))
	}
	for _, value := range c.assigned[v] {
		all = append(all, c.declarationOf(value))
	}
	if all = slices.Compact(all); len(all) == 1 {
		c.known[v] = all[0]
	}
	return c.known[v]
}

// traceParameter knows a parameter such as client, where the runner fills it or a caller hands one on.
func (c *checker) traceParameter(v variable) *Declaration {
	declared := c.Parameters[v.Name]
	if declared != nil && (c.filled[v] || slices.ContainsFunc(c.passed[v], func(arg syntax.Expr) bool { return c.declarationOf(arg) == declared })) {
		return declared
	}
	return nil
}

func (c *checker) check(src *source, node syntax.Node) *result.Failure {
	switch node := node.(type) {
	case *syntax.DotExpr:
		if owner := c.declarationOf(node.X); owner != nil {
			if _, ok := owner.Members[node.Name.Name]; !ok {
				return src.failf(spanOf(node.Name), "%s has no .%s", owner.Name, node.Name.Name).
					WithHint(suggest.Hint(node.Name.Name, slices.Sorted(maps.Keys(owner.Members)), "members"))
			}
		}
	case *syntax.CallExpr:
		if fn := c.declarationOf(node.Fn); fn != nil {
			return checkCall(src, node, fn)
		}
		if field, ok := node.Fn.(*syntax.DotExpr); ok {
			return c.checkFieldCall(src, field)
		}
	}
	return nil
}

// checkFieldCall finds a field that is called like a method, as in result.text().
func (c *checker) checkFieldCall(src *source, field *syntax.DotExpr) *result.Failure {
	owner := c.declarationOf(field.X)
	if owner == nil || c.Names[owner.Name] == owner { // A module's undeclared members are a library's functions.
		return nil
	}
	if _, ok := owner.Members[field.Name.Name]; !ok {
		return nil
	}
	return src.failf(spanOf(field.Name), "%s.%s is not a function", owner.Name, field.Name.Name).WithHint("leave out the parentheses")
}

func checkCall(src *source, call *syntax.CallExpr, fn *Declaration) *result.Failure {
	if fn.CheckArguments == nil {
		return src.failf(spanOf(call.Fn), "%s is not a function", fn.Name)
	}
	if slices.ContainsFunc(call.Args, isStarred) {
		return nil
	}
	var keywords []string
	for _, arg := range call.Args {
		if name, _ := keywordOf(arg); name != nil {
			keywords = append(keywords, name.Name)
		}
	}
	err := fn.CheckArguments(len(call.Args)-len(keywords), keywords)
	if err == nil {
		return nil
	}
	failure := result.AsFailure(err, result.KindScript)
	failure.Position = src.position(spanOf(call))
	return failure
}

// expectsScriptError recognises assert.fails(..., kind = "script"), whose mistakes are deliberate.
func expectsScriptError(node syntax.Node) bool {
	call, ok := node.(*syntax.CallExpr)
	if !ok {
		return false
	}
	method, isMethod := call.Fn.(*syntax.DotExpr)
	return isMethod && isNamed(method.Name, "fails") && slices.ContainsFunc(call.Args, func(arg syntax.Expr) bool {
		_, value := keywordOf(arg)
		return textOf(arg) == string(result.KindScript) || textOf(value) == string(result.KindScript)
	})
}

// textOf returns the value of a string literal, or "".
func textOf(x syntax.Expr) (text string) {
	if literal, ok := x.(*syntax.Literal); ok {
		text, _ = literal.Value.(string)
	}
	return text
}

// testDefs returns the functions named test_* that are not inside another.
func testDefs(tree *syntax.File) (defs []*syntax.DefStmt) {
	walkOutsideFunctions(tree, func(node syntax.Node) {
		if def, ok := node.(*syntax.DefStmt); ok && strings.HasPrefix(def.Name.Name, testPrefix) {
			defs = append(defs, def)
		}
	})
	return defs
}
