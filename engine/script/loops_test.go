package script

import (
	"strings"
	"testing"

	"go.starlark.net/starlark"
)

func TestSharedLoopVariables(t *testing.T) {
	const helpers = `
def register(name, fn):
    test(lambda: fn(), name = name)
def register_value(value):
    test(lambda: print(value), name = value)
def now(fn):
    return fn()
`
	// Each script maps to the variable that is warned of, or to "".
	for text, want := range map[string]string{
		"for w in xs:\n def f(): print(w)\n test(f)":                               "w",
		"def f(): print(w)\nfor w in xs:\n test(f)":                                "w",
		"def g(): print(w)\nfor w in xs:\n test(lambda: g())":                      "w",
		"for k, v in xs:\n up = v.upper()\n test(fn = lambda: print(up))":          "up",
		"def make():\n for w in xs:\n  if w:\n   test(lambda: print(w))":           "w",
		"i = 0\nwhile i < 2:\n test(lambda: print(i))\n i += 1":                    "i",
		"[test(lambda: print(w)) for w in xs]":                                     "w",
		"for w in xs:\n f = lambda: print(w)\n test(now(f))":                       "w",
		"for w in xs:\n register(w, lambda: print(w))":                             "w",
		"for w in xs:\n def g(w = w): print(w)\n test(lambda: g())":                "g",
		"for w in xs:\n cleanup(lambda: print(w))":                                 "w",
		"mix = {(lambda: print(w)): 1 for w in xs}":                                "w",
		"mix = {}\nfor w in xs:\n mix[w] = lambda: print(w)":                       "w",
		"fs = []\nfor w in xs:\n fs.append(lambda: print(w))":                      "w",
		"for w in xs:\n for v in xs:\n  test(lambda v = v: print(w, v))\n  break":  "w",
		"for w in xs:\n def f(w = w): print(w)\n test(f)":                          "",
		"for w in xs:\n register_value(w)":                                         "",
		"for w in xs:\n print(now(lambda: w))":                                     "",
		"for w in xs:\n n = 5\n test(lambda: print(n), name = w)":                  "",
		"for w in xs:\n def g(): print(1)\n test(lambda: g(), name = w)":           "",
		"for w in xs:\n if w:\n  test(lambda: print(w))\n  break":                  "",
		"for w in xs:\n fs = []\n fs.append(lambda: w)\n print(now(fs[0]))":        "",
		"seen = []\nfor w in xs:\n seen.append(now(lambda: w))":                    "",
		"for w in xs:\n test(lambda: print([w for w in xs]), name = w)":            "",
		"for w in xs:\n test(print, cases = sorted(xs, key = lambda row: row[w]))": "",
		"def walk(n):\n for w in xs:\n  print(w)\n  cleanup(lambda: walk(n - 1))":  "",
		"def make(w): return lambda: print(w)\nfor w in xs:\n test(make(w))":       "",
	} {
		compiler := &Compiler{
			Predeclared: starlark.StringDict{"test": starlark.None, "cleanup": starlark.None, "xs": starlark.None},
			ReadFile:    func(string) ([]byte, error) { return []byte(helpers + text + "\n"), nil },
		}
		program, err := compiler.Compile("a_test.star")
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		got := ""
		for _, found := range Lint([]*Program{program}, func(string) bool { return false }) {
			if name, _, ok := strings.Cut(found.Message, " changes in a loop"); ok {
				got = name
			}
		}
		if got != want {
			t.Errorf("%s\nwarned of %q, want %q", text, got, want)
		}
	}
}
