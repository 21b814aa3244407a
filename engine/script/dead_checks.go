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
		if node.Op == syntax.OR && isComparison(node.X) && isTrueConstant(node.Y) {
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

func isComparison(x syntax.Expr) bool {
	binary, ok := x.(*syntax.BinaryExpr)
	return ok && checkFor[binary.Op] != ""
}

func isReturn(statement syntax.Stmt) bool {
	_, ok := statement.(*syntax.ReturnStmt)
	return ok
}

func isTrueConstant(x syntax.Expr) bool {
	literal, ok := x.(*syntax.Literal)
	return ok && literal.Value != "" && literal.Value != int64(0) && literal.Value != 0.0
}
