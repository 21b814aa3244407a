package script

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

var update = flag.Bool("update", false, "rewrite the golden file")

// TestMessages compiles, lints and runs each script of testdata/mistakes.txtar outside lib/.
func TestMessages(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/mistakes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	sources := files{}
	for _, file := range archive.Files {
		sources[file.Name] = string(file.Data)
	}
	c := newCompiler(sources)
	var got strings.Builder
	for _, file := range archive.Files {
		if strings.HasPrefix(file.Name, "lib/") {
			continue
		}
		failures := findings(t, c, file.Name)
		if len(failures) == 0 {
			t.Errorf("%s: nothing was found", file.Name)
		}
		for _, failure := range failures {
			render(&got, failure)
		}
	}
	const golden = "testdata/mistakes.golden"
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("messages differ (-want +got); -update rewrites them:\n%s", diff)
	}
}

func findings(t *testing.T, c *Compiler, path string) []*result.Failure {
	program, err := c.Compile(path)
	if err != nil {
		return []*result.Failure{c.Explain(err)}
	}
	if lint := Lint([]*Program{program}, func(string) bool { return false }); lint != nil {
		return lint
	}
	if _, err := program.Exec(newThread(t)); err != nil {
		return []*result.Failure{c.Explain(err)}
	}
	return nil
}

func render(out *strings.Builder, f *result.Failure) {
	fmt.Fprintf(out, "%s: %s: %s\n  | %s\n  | %s%s\n", f.Position, f.Kind, f.Message, f.Source,
		strings.Repeat(" ", max(f.Column-1, 0)), strings.Repeat("^", f.Width))
	for _, frame := range f.Stack {
		fmt.Fprintf(out, "  from %s:%d in %s\n", frame.File, frame.Line, frame.Function)
	}
	if f.Hint != "" {
		fmt.Fprintf(out, "  hint: %s\n", f.Hint)
	}
}

func TestExplainCopiesTheFailureOfABuiltin(t *testing.T) {
	c, globals := mustRun(t, "def f():\n    refuse()\n")
	_, err := newThread(t).Call(globals["f"].(starlark.Callable), nil, nil)
	want := *errRefused
	want.Position = result.Position{File: "main.star", Line: 2, Column: 5, Width: 8, Source: "    refuse()"}
	want.Identity.Code = []string{"refuse()"}
	if diff := cmp.Diff(&want, c.Explain(err)); diff != "" {
		t.Error(diff)
	}
	if errRefused.File != "" {
		t.Error("the builtin's own failure was changed")
	}
}

func TestExplainKeepsAPositionInAnotherFile(t *testing.T) {
	c := newCompiler(files{"main.star": "read()"})
	c.Predeclared["read"] = builtin("read", func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) {
		return nil, &result.Failure{Kind: result.KindData, Position: result.Position{File: "rows.csv", Line: 9}}
	})
	got := findings(t, c, "main.star")[0]
	if got.File != "rows.csv" || got.Line != 9 || len(got.Stack) != 1 || got.Stack[0].File != "main.star" {
		t.Errorf("got %s from %v, want rows.csv:9 from main.star", got.Position, got.Stack)
	}
}

func BenchmarkExplain(b *testing.B) {
	c, globals := mustRun(b, "def f():\n    g()\ndef g():\n    {}['k']\n")
	_, err := newThread(b).Call(globals["f"].(starlark.Callable), nil, nil)
	b.ReportAllocs()
	for b.Loop() {
		_ = c.Explain(err)
	}
}
