package script

import (
	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
)

// Lint finds statements that look like checks but cannot fail a test, because their value is
// thrown away. It covers the file and its imports, but for the stdlib's.
func (p *Program) Lint() []*result.Failure {
	var found []*result.Failure
	for _, program := range p.withImports() {
		if isStd(program.Path) {
			continue
		}
		syntax.Walk(program.source.tree, func(node syntax.Node) bool {
			if statement, ok := node.(*syntax.ExprStmt); ok && !isText(statement.X) {
				if failure := discarded(program.source, statement.X); failure != nil {
					found = append(found, failure)
				}
			}
			return true
		})
	}
	return found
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
	if negation, ok := x.(*syntax.UnaryExpr); makesCall(x) && (!ok || negation.Op != syntax.NOT) {
		return nil
	}
	return src.failf(spanOf(x), "the value of this expression is thrown away, so it checks nothing").
		WithHint("to call a function, add parentheses; to check a value, write assert(value)")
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
