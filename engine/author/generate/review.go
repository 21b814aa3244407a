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

// toolCalled gives the tool that X.call("tool") spells out, or "".
func toolCalled(call *syntax.CallExpr) (tool string) {
	if method, isMethod := call.Fn.(*syntax.DotExpr); isMethod && method.Name.Name == "call" && len(call.Args) > 0 {
		if name, isLiteral := call.Args[0].(*syntax.Literal); isLiteral {
			tool, _ = name.Value.(string)
		}
	}
	return tool
}

var shownNumber = regexp.MustCompile(`\d+(\.\d+)?`)

// markCopied marks each check that expects a value which the model was shown.
func markCopied(body, shown string) string {
	tree, err := script.Parse(body)
	if err != nil {
		return body
	}
	lines, numbers := strings.Split(body, "\n"), shownNumber.FindAllString(shown, -1)
	syntax.Walk(tree, func(node syntax.Node) bool {
		statement, isExpression := node.(*syntax.ExprStmt)
		if !isExpression {
			return true
		}
		start, _ := statement.Span()
		line := lines[start.Line-1]
		if code := strings.TrimLeft(line, " \t"); strings.HasPrefix(code, "assert") && expectsShown(statement, shown, numbers) && !strings.HasPrefix(code, "assert.call") {
			if start.Line == 1 || !strings.Contains(lines[start.Line-2], reviewMark) {
				lines[start.Line-1] = strings.TrimSuffix(line, code) + reviewMark + "\n" + line
			}
		}
		return false
	})
	return strings.Join(lines, "\n")
}

// expectsShown passes over indexes and keys, which only say where to look.
func expectsShown(node syntax.Node, shown string, numbers []string) (found bool) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.IndexExpr:
			return false
		case *syntax.DictEntry:
			found = found || expectsShown(node.Value, shown, numbers)
			return false
		case *syntax.Literal:
			text, isText := node.Value.(string)
			found = found || isText && len(text) > 1 && strings.Contains(shown, text) || !isText && slices.Contains(numbers, gjson.Parse(node.Raw).String())
		}
		return true
	})
	return found
}
