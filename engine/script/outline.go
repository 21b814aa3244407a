package script

import (
	"cmp"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
	"mcpe2e/engine/text/textfile"
)

// Outline is what the text of a file shows, without its imports and without running it.
type Outline struct {
	// Imports holds the paths of the files that it imports.
	Imports []string
	// HasTests reports whether it defines or imports a test, or its top level checks, calls or loads.
	HasTests bool
}

// ReadOutline parses the content of the file at a slash-separated path.
func ReadOutline(path string, content []byte) (outline Outline, err error) {
	if content, err = textfile.Decode(content); err != nil {
		return outline, err
	}
	tree, err := Parse(lineEnds.Replace(string(content)))
	if err != nil {
		return outline, err
	}
	outline.HasTests = len(testDefs(tree)) > 0
	walkOutsideFunctions(tree, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.LoadStmt:
			outline.Imports = append(outline.Imports, importPath(path, node.ModuleName()))
			outline.HasTests = outline.HasTests || slices.ContainsFunc(node.To, func(name *syntax.Ident) bool { return strings.HasPrefix(name.Name, testPrefix) })
		case *syntax.CallExpr:
			method, isMethod := node.Fn.(*syntax.DotExpr)
			outline.HasTests = outline.HasTests || isNamed(node.Fn, "test", "assert", "load", "load_test", "capacity") ||
				isMethod && (isNamed(method.X, "assert") || isNamed(method.Name, "call"))
		}
	})
	return outline, nil
}

// WrittenTest is a test as the source shows it, before cases and servers multiply it.
type WrittenTest struct {
	Name string
	Line int
	// Problem is why the test cannot run, or nil.
	Problem *result.Failure
}

// WrittenTests returns the test_* functions, imported ones too, and the top level's test() calls whose
// name can be read from the source. It stands in for a top level that cannot be run to its end.
func (p *Program) WrittenTests() (tests []WrittenTest) {
	assigned, named := assignmentsIn(withImports(p)), map[string]bool{}
	add := func(name string, fn syntax.Expr) {
		if name == "" || named[name] {
			return
		}
		named[name] = true
		test := WrittenTest{Name: name, Line: spanOf(fn).start.line}
		if functions := assigned.functions(fn); len(functions) == 1 && len(assigned[variableOf(fn)]) <= 1 {
			test.Problem = p.source.unfilledParameter(name, fn, parametersOf(functions[0]))
		}
		tests = append(tests, test)
	}
	renamed := map[variable]bool{}
	walkOutsideFunctions(p.source.tree, func(node syntax.Node) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || !isBuiltin(call.Fn, "test") || argumentOf(call, 0, "fn") == nil {
			return
		}
		fn, name := argumentOf(call, 0, "fn"), argumentOf(call, -1, "name")
		if v := variableOf(fn); name != nil {
			renamed[v] = true
			add(textOf(name), fn)
		} else if v != nil {
			add(v.Name, fn)
		}
	})
	for _, global := range p.globals() {
		if strings.HasPrefix(global.Name, testPrefix) && !renamed[global] && assigned.functions(global) != nil {
			add(global.Name, global)
		}
	}
	slices.SortStableFunc(tests, func(a, b WrittenTest) int { return cmp.Compare(a.Line, b.Line) })
	return tests
}

// unfilledParameter finds a required parameter of a test that the runner has no value for.
func (s *source) unfilledParameter(test string, at syntax.Node, params []parameter) *result.Failure {
	filled := []string{ClientParam, RowParam, ContextParam}
	for _, param := range params {
		if name := param.name.Name; !param.optional && !slices.Contains(filled, name) {
			return s.failf(spanOf(at), "%s has a parameter %q that nothing fills", test, name).WithHint(suggest.Hint(name, filled, "parameters that mcpe2e can pass"))
		}
	}
	return nil
}
