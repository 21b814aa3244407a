package generate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/engine/script"
	"mcpe2e/engine/text/lazy"
)

var (
	// openBuiltins are all that a model's draft may use beside Starlark's own.
	openBuiltins = []string{
		"test", "assert", "step", "fail", "sleep", "eventually", "parallel", "fixture", "cleanup", "elicit", "csv",
		"load", "load_test", "scenario", "judge", "evaluate", "sum", "round", "struct", "json", "re", "math", "time",
	}
	// closedMethods send a message of the script's choosing, and closedKeywords excuse a failure.
	closedMethods  = []string{"request", "notify", "send_raw"}
	closedKeywords = []string{"quarantine", "pass_rate", "retries", "required"}
)

// oversteps lists what a draft may not do. Running it confined does not show all that: a line may not be reached,
// or its refusal may be caught, and the written script has no guard. One that does not parse will not compile either.
func (t *Testbed) oversteps(body string) (problems []string) {
	tree, err := script.Parse(body)
	if err != nil {
		return nil
	}
	refuse := func(format string, args ...any) {
		if problem := "The script may not " + fmt.Sprintf(format, args...) + "."; !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	_ = resolve.File(tree, func(name string) bool { // it asks about each name that the draft does not bind
		if t.Options.Language.Predeclared.Has(name) && !starlark.Universe.Has(name) && !slices.Contains(openBuiltins, name) {
			refuse("use %s", name)
		}
		return true
	}, starlark.Universe.Has)
	withheld := t.Withheld()
	syntax.Walk(tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.LoadStmt:
			refuse("import %s", node.Module.Raw)
		case *syntax.DotExpr:
			if slices.Contains(closedMethods, node.Name.Name) {
				refuse("use .%s", node.Name.Name)
			}
		case *syntax.BinaryExpr:
			if keyword, isName := node.X.(*syntax.Ident); isName && node.Op == syntax.EQ && slices.Contains(closedKeywords, keyword.Name) {
				refuse("use %s =", keyword.Name)
			} else if isName && node.Op == syntax.EQ && keyword.Name == "expect_error" && matchesAnything(node.Y) {
				refuse("give expect_error a pattern that any error matches, since a crash would pass")
			}
		case *syntax.CallExpr:
			if tool := toolCalled(node); slices.Contains(withheld, tool) {
				refuse("call %q, which is not marked read-only", tool)
			}
		}
		return true
	})
	return problems
}

// matchesAnything reports whether an expression is a pattern such as ".*" or ".+".
func matchesAnything(expression syntax.Expr) bool {
	literal, isLiteral := expression.(*syntax.Literal)
	if !isLiteral {
		return false
	}
	matches, _ := regexp.MatchString(fmt.Sprint(literal.Value), "zq xj") // a bad pattern fails when the draft is run
	return matches
}

// toolCalled gives the tool that X.call("tool") spells out, or "".
func toolCalled(call *syntax.CallExpr) (tool string) {
	if method, isMethod := call.Fn.(*syntax.DotExpr); isMethod && method.Name.Name == "call" && len(call.Args) > 0 {
		if name, isLiteral := call.Args[0].(*syntax.Literal); isLiteral {
			tool, _ = name.Value.(string)
		}
	}
	return tool
}

var shownNumber = lazy.Regexp(`\d+(\.\d+)?`)

// markCopied marks each check that expects a value which the model was shown, unless its function sends that value itself.
func markCopied(body, shown string) string {
	tree, err := script.Parse(body)
	if err != nil {
		return body
	}
	lines, numbers := strings.Split(body, "\n"), shownNumber().FindAllString(shown, -1)
	for _, function := range tree.Stmts {
		sent := sentBy(function)
		isCopied := func(literal *syntax.Literal) bool {
			text, isText := literal.Value.(string)
			return !sent[fmt.Sprint(literal.Value)] &&
				(isText && len(text) > 1 && strings.Contains(shown, text) || !isText && slices.Contains(numbers, gjson.Parse(literal.Raw).String()))
		}
		syntax.Walk(function, func(node syntax.Node) bool {
			statement, isExpression := node.(*syntax.ExprStmt)
			if !isExpression {
				return true
			}
			start, _ := statement.Span()
			line := lines[start.Line-1]
			code := strings.TrimLeft(line, " \t")
			marked := start.Line > 1 && strings.HasSuffix(lines[start.Line-2], reviewMark)
			if !marked && strings.HasPrefix(code, "assert") && !strings.HasPrefix(code, "assert.call") && slices.ContainsFunc(valuesIn(statement), isCopied) {
				lines[start.Line-1] = strings.TrimSuffix(line, code) + reviewMark + "\n" + line
			}
			return false
		})
	}
	return strings.Join(lines, "\n")
}

// sentBy returns the values that a function spells out in the arguments that it sends to tools.
func sentBy(function syntax.Node) map[string]bool {
	sent := map[string]bool{}
	syntax.Walk(function, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall && toolCalled(call) != "" {
			for _, literal := range valuesIn(&syntax.TupleExpr{List: call.Args[1:min(2, len(call.Args))]}) {
				sent[fmt.Sprint(literal.Value)] = true
			}
		}
		return true
	})
	return sent
}

// valuesIn returns the literals of a node. It passes over indexes and keys, which only say where to look.
func valuesIn(node syntax.Node) (values []*syntax.Literal) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.IndexExpr:
			return false
		case *syntax.DictEntry:
			values = append(values, valuesIn(node.Value)...)
			return false
		case *syntax.Literal:
			values = append(values, node)
		}
		return true
	})
	return values
}
