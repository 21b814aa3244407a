package builtins

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"mcpe2e/builtins/api"
	"mcpe2e/stdlib"
)

// scriptSurface returns every name that a script can use. A function's value is its parameters, in parentheses.
func scriptSurface(t *testing.T) map[string]string {
	names := map[string]string{}
	for name, fn := range declaredFuncs() {
		names[name] = "(" + api.ShownParams(fn.Params) + ")"
	}
	for _, library := range libraries {
		for _, module := range library.Modules {
			for member := range module.Borrowed {
				names[module.Name+"."+member] = ""
			}
		}
		for _, kind := range library.Types {
			for _, field := range kind.Fields {
				names[kind.Name+"."+field.Name] = ""
			}
		}
	}
	files, _ := fs.Glob(stdlib.Files, "*.star")
	for _, file := range files {
		for _, name := range publicNames(t, file) {
			names["@std/"+file+":"+name] = ""
		}
	}
	return names
}

func publicNames(t *testing.T, file string) (names []string) {
	source, _ := stdlib.Files.ReadFile(file)
	// Only an import starts a line with "load(". Elsewhere it is the builtin, whose name the parser reserves.
	text := strings.ReplaceAll(string(source), " load(", " load_test(")
	tree, err := (&syntax.FileOptions{}).Parse(file, text, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, statement := range tree.Stmts {
		switch statement := statement.(type) {
		case *syntax.DefStmt:
			names = append(names, statement.Name.Name)
		case *syntax.AssignStmt:
			names = append(names, identifiers(statement.LHS)...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "_") })
}

type parameter struct {
	// position counts from 1, and is 0 for a parameter that is passed only by keyword.
	position int
	// initial is the default as source text, or "" for a required parameter.
	initial string
}

// parametersOf reads a list in parentheses. The parameters that take leftover arguments are named "*" and "**".
func parametersOf(t *testing.T, list string) map[string]parameter {
	value, err := starlark.EvalOptions(&syntax.FileOptions{}, new(starlark.Thread), "params", "lambda "+list[1:len(list)-1]+": None", nil)
	if err != nil {
		t.Fatal(err)
	}
	fn, all := value.(*starlark.Function), map[string]parameter{}
	if fn.HasVarargs() {
		all["*"] = parameter{initial: "()"}
	}
	if fn.HasKwargs() {
		all["**"] = parameter{initial: "{}"}
	}
	named := fn.NumParams() - len(all)
	for i := range named {
		var p parameter
		if i < named-fn.NumKwonlyParams() {
			p.position = i + 1
		}
		if initial := fn.ParamDefault(i); initial != nil {
			p.initial = initial.String()
		}
		name, _ := fn.Param(i)
		all[name] = p
	}
	return all
}

// stillTakes reports whether every call that was valid for the old parameters means the same with the new ones.
func stillTakes(old, current map[string]parameter) bool {
	for name, was := range old {
		is, ok := current[name]
		if !ok || was.position > 0 && is.position != was.position || was.initial != "" && is.initial != was.initial {
			return false
		}
	}
	_, tookRest := old["*"]
	for name, is := range current {
		if _, known := old[name]; !known && (is.initial == "" || tookRest && is.position > 0) {
			return false
		}
	}
	return true
}

func TestReleasedBuiltinsRemain(t *testing.T) {
	released, err := os.ReadFile("../testdata/released/builtins.txt")
	if err != nil {
		t.Fatal(err)
	}
	surface := scriptSurface(t)
	for line := range strings.Lines(string(released)) {
		name, was, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch is, ok := surface[name]; {
		case !ok:
			t.Errorf("%s is gone", name)
		case was != is && (was == "" || is == "" || !stillTakes(parametersOf(t, was), parametersOf(t, is))):
			t.Errorf("%s%s has become %[1]s%[3]s, which breaks released scripts", name, was, is)
		}
	}
}

func TestWhichChangesOfParametersBreakCalls(t *testing.T) {
	for changed, want := range map[string]bool{
		"(a, b = 1, *, c = 2, d = 3)": true,
		"(a = 0, b = 1, c = 2)":       true,
		"(a, b = 1, *, c = 3)":        false,
		"(a, b = 1, *, c = 2, d)":     false,
		"(a, d = 0, b = 1, c = 2)":    false,
		"(a, *, b = 1, c = 2)":        false,
		"(a, b, *, c = 2)":            false,
		"(a, b = 1)":                  false,
	} {
		if got := stillTakes(parametersOf(t, "(a, b = 1, *, c = 2)"), parametersOf(t, changed)); got != want {
			t.Errorf("%s: got %t, want %t", changed, got, want)
		}
	}
}
