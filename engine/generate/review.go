package generate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.starlark.net/syntax"
)

var (
	loadCall   = regexp.MustCompile(`\bload\s*\(`)
	shownValue = regexp.MustCompile(`\d+(\.\d+)?`)
)

// walkDraft visits a draft's syntax. One that does not parse has none, and will not compile either.
func walkDraft(body string, visit func(syntax.Node) bool) {
	dialect := syntax.FileOptions{Set: true, While: true, TopLevelControl: true}
	// Starlark's own parser takes load for a keyword.
	if tree, err := dialect.Parse("", loadCall.ReplaceAllString(body, "load_test("), 0); err == nil {
		syntax.Walk(tree, visit)
	}
}

// closedName finds a name by which a draft would choose its own server or tools, drop its tag, or excuse its own failure.
func closedName(body string) (found string) {
	walkDraft(body, func(node syntax.Node) bool {
		if name, isName := node.(*syntax.Ident); isName && slices.Contains([]string{"agent", "mcp", "defaults", "quarantine", "pass_rate"}, name.Name) {
			found = name.Name
		}
		return true
	})
	return found
}

// markCopied marks each check that expects a value which the model was shown.
func markCopied(body, shown string) string {
	lines := strings.Split(body, "\n")
	numbers := shownValue.FindAllString(shown, -1)
	walkDraft(body, func(node syntax.Node) bool {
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
