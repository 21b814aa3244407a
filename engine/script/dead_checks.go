package script

import (
	"slices"

	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
)

// deadChecks finds, in one node, an assertion that follows a return, and a condition that a constant makes true.
func deadChecks(src *source, node syntax.Node) (found []*result.Failure) {
	var blocks [][]syntax.Stmt
	switch node := node.(type) {
	case *syntax.DefStmt:
		blocks = [][]syntax.Stmt{node.Body}
	case *syntax.ForStmt:
		blocks = [][]syntax.Stmt{node.Body}
	case *syntax.WhileStmt:
		blocks = [][]syntax.Stmt{node.Body}
	case *syntax.IfStmt:
		blocks = [][]syntax.Stmt{node.True, node.False}
	case *syntax.BinaryExpr:
		if node.Op == syntax.OR && isTrueConstant(node.Y) && comparesWithSameKind(node.X, node.Y.(*syntax.Literal)) {
			found = append(found, src.failf(spanOf(node), "this condition is always true, because a constant stands alone after the or").
				WithHint(`write x == "a" or x == "b", or x in ["a", "b"]`))
		}
	}
	for _, block := range blocks {
		end := slices.IndexFunc(block, isReturn)
		if end >= 0 && slices.ContainsFunc(block[end+1:], func(later syntax.Stmt) bool { return mentions(later, "assert") > 0 }) {
			found = append(found, src.failf(spanOf(block[end]), "the assertions after this return never run").
				WithHint(`remove the return, or write skip("why") to report the test as skipped`))
		}
	}
	return found
}

// comparesWithSameKind reports whether x is a comparison with another literal of the constant's kind.
// In n > 0 or "must be positive", the constant is meant as a value.
func comparesWithSameKind(x syntax.Expr, constant *syntax.Literal) bool {
	binary, ok := x.(*syntax.BinaryExpr)
	return ok && checkFor[binary.Op] != "" && slices.ContainsFunc([]syntax.Expr{binary.X, binary.Y}, func(operand syntax.Expr) bool {
		literal, ok := operand.(*syntax.Literal)
		return ok && literal.Token == constant.Token
	})
}

func isReturn(statement syntax.Stmt) bool {
	_, ok := statement.(*syntax.ReturnStmt)
	return ok
}

func isTrueConstant(x syntax.Expr) bool {
	literal, ok := x.(*syntax.Literal)
	return ok && literal.Value != "" && literal.Value != int64(0) && literal.Value != 0.0
}
