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

// declaredFuncs gives each under the name that the reference shows.
func declaredFuncs() map[string]*api.Func {
	all := map[string]*api.Func{}
	add := func(prefix string, funcs ...*api.Func) {
		for _, fn := range funcs {
			all[prefix+fn.Name] = fn
		}
	}
	for _, library := range libraries {
		add("", library.Funcs...)
		for _, module := range library.Modules {
			if add(module.Name+".", module.Funcs...); module.Self != nil {
				add("", module.Self)
			}
		}
		for _, kind := range library.Types {
			add(kind.Name+".", kind.Methods...)
		}
	}
	return all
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
