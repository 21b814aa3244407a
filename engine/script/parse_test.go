package script

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

var loadCases = []struct {
	text           string
	imports, names int
}{
	{`load("a", "x")`, 1, 0},
	{`load(r'a', y = "x"); load(vus = 1)`, 1, 1},
	{`r = load(vus = 1); load("a", "x")`, 1, 1},
	{`r = load()`, 0, 1},
	{`load(**options)`, 0, 1},
	{`load(path, "x")`, 0, 1},
	{`if c: load("a", "b")`, 0, 1},
	{`s.load("a")`, 0, 1},
	{`f(load = load)`, 0, 2},
	{"x = [\nload('a', 'b')]", 0, 1},
	{"x = \\\nload('a', 'b')", 0, 1},
	{"load( # why\n  'a', 'x')", 1, 0},
	{"load( # 'why'\n  vus = 1)", 0, 1},
	{"# it's load(\nload('a', 'x')", 1, 0},
	{`x = "load(" + '\'load' + r"\"load"`, 0, 0},
	{"x = '''\nload(vus = 1)'\n'''\nload(vus = 1)", 0, 1},
	{`loaded = reload(load_test, éload)`, 0, 0},
	{`é = "é"; loa一 = load(vus = loa丁)`, 0, 1},
	{"def f():\n\treturn load(vus = 1).p95_ms", 0, 1},
}

func TestBothMeaningsOfLoad(t *testing.T) {
	for _, c := range loadCases {
		tree, err := parse("f", c.text, scan(c.text))
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
			continue
		}
		if imports, names := checkTree(t, c.text, tree); imports != c.imports || names != c.names {
			t.Errorf("%q: got %d imports and %d uses as a name, want %d and %d", c.text, imports, names, c.imports, c.names)
		}
	}
}

// checkTree sees that every name and literal stands in the text where the tree says,
// and counts the imports and the other uses of load.
func checkTree(t *testing.T, text string, tree *syntax.File) (imports, names int) {
	lines := strings.SplitAfter(text, "\n")
	standsAt := func(pos syntax.Position, want string) {
		rest := string([]rune(strings.Join(lines[pos.Line-1:], ""))[pos.Col-1:])
		if !strings.HasPrefix(rest, want) {
			t.Errorf("%q: the tree has %q at %s", text, want, pos)
		}
	}
	syntax.Walk(tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.LoadStmt:
			imports++
			return false
		case *syntax.Literal:
			standsAt(node.TokenPos, node.Raw)
		case *syntax.Ident:
			standsAt(node.NamePos, node.Name)
			if node.Name == "load" {
				names++
			}
		}
		return true
	})
	return imports, names
}

func FuzzCompile(f *testing.F) {
	for _, c := range loadCases {
		f.Add(c.text)
	}
	f.Add("while x[1:]:\n  assert f'{x}' is 1_0")
	f.Fuzz(func(t *testing.T, text string) {
		c := newCompiler(files{"f": text, "a": "x = 1"})
		if program, err := c.Compile("f"); err == nil {
			Lint([]*Program{program}, func(string) bool { return false })
			program.source.widen(place{1, 1})
		} else if failure := c.Explain(err); failure.File == "" || strings.Contains(failure.Message, "internal") && !strings.Contains(text, "internal") {
			t.Errorf("%q: %+v", text, failure)
		}

		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
			return
		}
		ts := scan(text)
		tree, err := parse("f", text, ts)
		if err == nil {
			checkTree(t, text, tree)
		} else if _, stock := dialect.Parse("f", text, 0); stock == nil {
			t.Errorf("%q is plain Starlark, but: %v", text, err)
		}
		if !slices.IsSortedFunc(ts.list, func(a, b token) int { return a.at.compare(b.at) }) {
			t.Errorf("%q: tokens are out of order", text)
		}
	})
}
