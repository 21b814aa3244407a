package script

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// Lint finds slips that leave a test unable to fail: checks whose value is thrown away, and functions
// that share a loop's variable. It covers the programs and their imports, but for the stdlib's, each once.
// In the programs themselves it also finds functions that look like tests but never run.
// isTestFile tells a script from a library, whose functions may be meant for files outside this run.
func Lint(programs []*Program, isTestFile func(path string) bool) (found []*result.Failure) {
	quoted, all := Quoted(programs), withImports(programs...)
	assigned, given := assignmentsIn(all), map[*Program]bool{}
	for _, program := range programs {
		given[program] = true
	}
	for _, program := range all {
		if given[program] {
			found = append(found, strayTests(program.source, func(name string) bool { return isTestFile(program.Path) && !quoted[name] })...)
		}
		if isStd(program.Path) {
			continue
		}
		walkAll(program.source.tree, func(node syntax.Node) {
			found = append(found, sharedLoopVariables(program.source, assigned, node)...)
			found = append(found, deadChecks(program.source, node)...)
			if statement, ok := node.(*syntax.ExprStmt); ok && !isText(statement.X) {
				if failure := discarded(program.source, statement.X); failure != nil {
					found = append(found, failure)
				}
			}
		})
	}
	return found
}

// Quoted returns every string in the programs and their imports, and every name that they import.
func Quoted(programs []*Program) map[string]bool {
	quoted := map[string]bool{}
	for _, program := range withImports(programs...) {
		walkAll(program.source.tree, func(node syntax.Node) {
			switch node := node.(type) {
			case *syntax.Literal:
				quoted[textOf(node)] = true
			case *syntax.LoadStmt:
				for _, name := range node.From {
					quoted[name.Name] = true
				}
			}
		})
	}
	return quoted
}

// strayTests finds unused functions that are named almost as a test, or as one but indented into another,
// private ones that take a client as a workflow does, and inner ones that make a check.
func strayTests(src *source, private func(name string) bool) (found []*result.Failure) {
	uses := map[string]int{}
	walkAll(src.tree, func(node syntax.Node) {
		if name, ok := node.(*syntax.Ident); ok {
			uses[name.Name]++
		}
	})
	var outermost *syntax.DefStmt
	syntax.Walk(src.tree, func(node syntax.Node) bool {
		def, isDef := node.(*syntax.DefStmt)
		if !isDef {
			return true
		}
		nested := outermost != nil && placeOf(def.Def).compare(placeOf(syntax.End(outermost))) < 0
		if !nested {
			outermost = def
		}
		name, lower := def.Name.Name, strings.ToLower(def.Name.Name)
		looksLikeTest := strings.HasPrefix(lower, "test") || strings.HasSuffix(lower, "_test")
		isTest := !nested && strings.HasPrefix(name, testPrefix)
		if uses[name] == 1 && pytestHook().MatchString(name) {
			found = append(found, src.failf(spanOf(def.Name), "%s never runs, since only pytest calls a function of that name", name).
				WithHint("for a set-up, write name = fixture(fn) and call name() in the test; for a teardown, call cleanup(fn)"))
		} else if !isTest && uses[name] == 1 && (looksLikeTest || takesClient(def) && private(name) || nested && makesCheck(def)) {
			found = append(found, src.failf(spanOf(def.Name), "%s is not a test, and nothing calls it", name).
				WithHint("to make it a test, start its name with test_ and define it outside any other function"))
		}
		return true
	})
	return found
}

// pytestHook matches the names of the functions that pytest runs before and after tests.
var pytestHook = lazy.Regexp(`^(setup|teardown)_(function|module|method|class)$`)

func makesCheck(def *syntax.DefStmt) bool { return mentions(def, "assert") > 0 }

func takesClient(def *syntax.DefStmt) bool {
	return slices.ContainsFunc(def.Params, func(param syntax.Expr) bool { return isNamed(param, "client") })
}

func isNamed(node syntax.Node, names ...string) bool {
	ident, ok := node.(*syntax.Ident)
	return ok && slices.Contains(names, ident.Name)
}

// isUncheckedLoad recognises a load that hands its verdict back instead of failing the test.
func isUncheckedLoad(call *syntax.CallExpr) bool {
	return isNamed(call.Fn, "load", "load_test", "capacity", "scenarios") && slices.ContainsFunc(call.Args, func(arg syntax.Expr) bool {
		keyword, ok := arg.(*syntax.BinaryExpr)
		return ok && keyword.Op == syntax.EQ && isNamed(keyword.X, "check") && isNamed(keyword.Y, "False")
	})
}

// isText recognises a docstring, or a string used as a comment.
func isText(x syntax.Expr) bool {
	literal, ok := x.(*syntax.Literal)
	return ok && literal.Token == syntax.STRING
}

// checkFor names the assertion that does what a comparison seems to.
var checkFor = map[syntax.Token]string{
	syntax.EQL: "assert.eq(got, want)", syntax.NEQ: "assert.ne(got, other)",
	syntax.LT: "assert.lt(a, b)", syntax.LE: "assert.le(a, b)",
	syntax.GT: "assert.gt(a, b)", syntax.GE: "assert.ge(a, b)",
	syntax.IN: "assert.contains(haystack, needle)", syntax.NOT_IN: "assert.not_contains(haystack, needle)",
}

// discarded judges an expression whose value nothing takes.
func discarded(src *source, x syntax.Expr) *result.Failure {
	if comparison := finalComparison(x); comparison != nil {
		return src.failf(spanOf(comparison), "the result of this comparison is thrown away, so it checks nothing").
			WithHint("write " + checkFor[comparison.Op])
	}
	if call, ok := x.(*syntax.CallExpr); ok && onlyAnswers(call) {
		return src.failf(spanOf(call), "the result of this call is thrown away, so it checks nothing").WithHint("to check it, write assert(...)")
	}
	if call, ok := x.(*syntax.CallExpr); ok && isUncheckedLoad(call) {
		return src.failf(spanOf(call), "this load has check = False and its result is thrown away, so it checks nothing").WithHint("assert on its .passed, or for a warm-up write _ = load(...)")
	}
	if call, ok := x.(*syntax.CallExpr); ok && isBuiltin(call.Fn, "scenario") {
		return src.failf(spanOf(call), "this scenario is thrown away, so it never runs").WithHint("pass it to scenarios(...), or write load(mix = fn, ...)")
	}
	if field, ok := x.(*syntax.DotExpr); ok && isNamed(field.Name, "ok", "passed") {
		return src.failf(spanOf(x), "this verdict is thrown away, so it checks nothing").WithHint("to check it, write assert(...)")
	}
	if negation, ok := x.(*syntax.UnaryExpr); makesCall(x) && (!ok || negation.Op != syntax.NOT) {
		return nil
	}
	return src.failf(spanOf(x), "the value of this expression is thrown away, so it checks nothing").
		WithHint("to call a function, add parentheses; to check a value, write assert(value)")
}

// onlyAnswers recognises the calls that are made for a yes or a no.
func onlyAnswers(call *syntax.CallExpr) bool {
	switch fn := call.Fn.(type) {
	case *syntax.DotExpr:
		if isNamed(fn.X, "re") {
			return slices.Contains([]string{"match", "fullmatch", "search"}, fn.Name.Name)
		}
		return fn.Name.Name == "startswith" || fn.Name.Name == "endswith"
	case *syntax.Ident:
		if fn.Name == "parallel" && len(call.Args) > 0 {
			each, isLambda := call.Args[0].(*syntax.LambdaExpr)
			return isLambda && finalComparison(each.Body) != nil
		}
		return slices.Contains([]string{"all", "any", "bool", "hasattr"}, fn.Name)
	}
	return false
}

// finalComparison finds a comparison whose result is, or is part of, the value of x.
// One that only chooses a branch, as in `x == 1 or fail("no")`, is in use.
func finalComparison(x syntax.Expr) *syntax.BinaryExpr {
	var parts []syntax.Expr
	switch x := x.(type) {
	case *syntax.BinaryExpr:
		if checkFor[x.Op] != "" {
			return x
		}
		parts = []syntax.Expr{x.Y}
	case *syntax.ParenExpr:
		parts = []syntax.Expr{x.X}
	case *syntax.UnaryExpr:
		parts = []syntax.Expr{x.X}
	case *syntax.CondExpr:
		parts = []syntax.Expr{x.True, x.False}
	case *syntax.Comprehension:
		parts = []syntax.Expr{x.Body}
	case *syntax.TupleExpr:
		parts = x.List
	case *syntax.ListExpr:
		parts = x.List
	}
	for _, part := range parts {
		if comparison := finalComparison(part); comparison != nil {
			return comparison
		}
	}
	return nil
}

func makesCall(x syntax.Expr) (calls bool) {
	syntax.Walk(x, func(node syntax.Node) bool {
		_, isCall := node.(*syntax.CallExpr)
		_, isLambda := node.(*syntax.LambdaExpr)
		calls = calls || isCall
		return !calls && !isLambda
	})
	return calls
}
