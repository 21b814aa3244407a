package builtins

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/syntax"

	"mcpe2e/builtins/api"
)

var update = flag.Bool("update", false, "rewrite the reference page")

func TestReferenceIsCurrent(t *testing.T) {
	const page = "../docs/builtins.md"
	if *update {
		if err := os.WriteFile(page, []byte(Reference()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if written, _ := os.ReadFile(page); string(written) != Reference() {
		t.Error("docs/builtins.md is out of date: run make docs")
	}
}

func declaredFuncs() (funcs []*api.Func) {
	for _, library := range libraries {
		funcs = append(funcs, library.Funcs...)
		for _, module := range library.Modules {
			funcs = append(funcs, module.Funcs...)
		}
		for _, kind := range library.Types {
			funcs = append(funcs, kind.Methods...)
		}
	}
	return funcs
}

// Parameters are parsed only on a builtin's first call, so a mistake could otherwise ship.
func TestEveryDeclarationParsesAndItsExampleUsesIt(t *testing.T) {
	for _, fn := range declaredFuncs() {
		options := &syntax.FileOptions{TopLevelControl: true}
		lambda, err := options.ParseExpr("params", "(lambda "+fn.Params+": None)", 0)
		if err != nil {
			t.Fatalf("%s: %v", fn.Name, err)
		}
		if fn.Doc == "" || !strings.Contains(fn.Example, fn.Name) {
			t.Errorf("%s needs a sentence and an example that uses it", fn.Name)
		}
		example, err := options.Parse("example", regexp.MustCompile(`\bload\(`).ReplaceAllString(fn.Example, "load_test("), 0)
		if err != nil {
			t.Fatalf("%s: %v", fn.Name, err)
		}
		for _, keyword := range keywordsPassed(example, fn.Name) {
			if !slices.Contains(identifiers(lambda), keyword) && !strings.Contains(fn.Params, "**") {
				t.Errorf("the example of %s passes %s, which it does not take", fn.Name, keyword)
			}
		}
	}
}

func identifiers(tree syntax.Node) (names []string) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		if identifier, ok := node.(*syntax.Ident); ok {
			names = append(names, identifier.Name)
		}
		return true
	})
	return names
}

func keywordsPassed(tree syntax.Node, function string) (keywords []string) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok || !strings.HasSuffix("."+strings.Join(identifiers(call.Fn), "."), "."+function) {
			return true
		}
		for _, arg := range call.Args {
			if pair, ok := arg.(*syntax.BinaryExpr); ok && pair.Op == syntax.EQ {
				keywords = append(keywords, pair.X.(*syntax.Ident).Name)
			}
		}
		return true
	})
	return keywords
}
