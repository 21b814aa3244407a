package script

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"mcpe2e/engine/result"
)

type files map[string]string

type builtinFunc = func(thread *starlark.Thread, args starlark.Tuple) (starlark.Value, error)

func builtin(name string, fn builtinFunc) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		return fn(thread, args)
	})
}

// newCompiler reads from the given files, and predeclares stand-ins for the real builtins.
func newCompiler(sources files) *Compiler {
	nothing := func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) { return starlark.None, nil }
	return &Compiler{
		ReadFile: func(path string) ([]byte, error) {
			if text, ok := sources[path]; ok {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		},
		Stdlib: fstest.MapFS{
			"checks.star": {Data: []byte("load('inner.star', 'apply')\ndef must():\n    1 == 2\n    apply(refuse)\n")},
			"inner.star":  {Data: []byte("def apply(fn):\n    return fn()\n")},
		},
		Predeclared: starlark.StringDict{
			"range":  Range,
			"struct": starlark.NewBuiltin("struct", starlarkstruct.Make),
			"assert": builtin("assert", nothing),
			"test":   builtin("test", nothing),
			"load":   builtin("load", func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) { return starlark.String("ran"), nil }),
			"freeze": builtin("freeze", func(_ *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
				return starlark.None, Freeze(args...)
			}),
			"refuse": builtin("refuse", func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) { return nil, errRefused }),
			"crash":  builtin("crash", func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) { panic("boom") }),
		},
	}
}

var errRefused = &result.Failure{Kind: result.KindToolError, Message: "refused", Code: 7, Hint: "ask nicely"}

func newThread(t testing.TB) *Thread {
	thread := NewThread(t.Context(), nil, func(string) {})
	t.Cleanup(thread.Close)
	return thread
}

func mustCompile(t testing.TB, c *Compiler, path string) *Program {
	t.Helper()
	program, err := c.Compile(path)
	if err != nil {
		t.Fatalf("%s: %v", c.Explain(err).Position, err)
	}
	return program
}

// mustRun runs text as main.star.
func mustRun(t testing.TB, text string) (*Compiler, starlark.StringDict) {
	t.Helper()
	c := newCompiler(files{"main.star": text})
	globals, err := mustCompile(t, c, "main.star").Exec(newThread(t))
	if err != nil {
		t.Fatalf("%s: %v", c.Explain(err).Position, err)
	}
	return c, globals
}
