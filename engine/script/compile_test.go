package script

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestImportsCompileOnceAndRunOnceAnExec(t *testing.T) {
	c := newCompiler(files{
		"t/main.star":   "load('../lib/a.star', 'a')\nload('/abs/b.star', 'b')\nload('../lib/./base.star', 'base')\ngot = [a, b, base, load(vus = 1)]",
		"lib/a.star":    "load('base.star', 'base')\na = base + 1",
		"/abs/b.star":   "b = 3",
		"lib/base.star": "print('base')\nbase = 1",
	})
	reads, read := 0, c.ReadFile
	c.ReadFile = func(path string) ([]byte, error) { reads++; return read(path) }
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			program, err := c.Compile("t/main.star")
			if err != nil {
				t.Error(err)
				return
			}
			var printed []string
			thread := NewThread(t.Context(), nil, func(line string) { printed = append(printed, line) })
			defer thread.Close()
			globals, err := program.Exec(thread)
			const want = `{a: 2, b: 3, base: 1, got: [2, 3, 1, "ran"]}`
			if err != nil || globals.String() != want || !slices.Equal(printed, []string{"base"}) {
				t.Errorf("got %v, %v and printed %q, want %s and one line", globals, err, printed, want)
			}
		})
	}
	group.Wait()
	if reads != 4 {
		t.Errorf("read %d files, want 4", reads)
	}
}

func TestSourceAsEditorsSaveIt(t *testing.T) {
	const clean = "x = '''é\n'''\nif x:\n    y = load(vus = 1) + 1\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean": clean, "CRLF": crlf, "CR": strings.ReplaceAll(clean, "\n", "\r"), "BOM": "\ufeff" + clean, "UTF-16": utf16,
		"no final newline": strings.TrimSpace(clean),
	} {
		c := newCompiler(files{"f": text})
		globals, err := mustCompile(t, c, "f").Exec(newThread(t))
		got := c.Explain(err)
		if globals.String() != `{x: "é\n"}` || got.Line != 4 || got.Column != 9 || got.Source != "    y = load(vus = 1) + 1" {
			t.Errorf("%s: got %v and %#v", name, globals, got.Position)
		}
	}
}

func TestUnreadableFile(t *testing.T) {
	c := newCompiler(files{"latin.star": "x = 1\ny = '\xe9'"})
	for path, want := range map[string]string{
		"latin.star": "cannot read latin.star: line 2 is not UTF-8 text",
		"none.star":  "cannot read none.star: there is no such file",
	} {
		_, err := c.Compile(path)
		if got := c.Explain(err); got == nil || got.Message != want || got.File != path {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestInputs(t *testing.T) {
	c := newCompiler(files{
		"main.star":  "load('@std/checks.star', 'must')\nload('lib/a.star', 'a')",
		"lib/a.star": "load('gone.star', 'a')",
		"loop.star":  "load('loop.star', 'x')",
	})
	for path, want := range map[string][]string{
		"main.star": {"main.star", "lib/a.star", "lib/gone.star"},
		"loop.star": {"loop.star"},
		"none.star": {"none.star"},
	} {
		if _, err := c.Compile(path); err == nil {
			t.Errorf("%s compiled", path)
		}
		if got := c.Inputs(path); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMayDefineTests(t *testing.T) {
	for text, want := range map[string]bool{
		"":                                    false,
		"def test_a(): pass":                  true,
		"if True:\n  test_a, b = len, 1":      true,
		"load('plain.star', test_a = 'f')":    true,
		"test(len)":                           true,
		"load('suite.star', 'register')":      true,
		"load('plain.star', 'f')":             false,
		"def f(test):\n  return test.test":    false,
		"def f():\n  test_a = dict(test = 1)": false,
	} {
		c := newCompiler(files{"f": text, "plain.star": "def f(): pass\ndef test_b(): pass", "suite.star": "def register(): test(len)"})
		if got := mustCompile(t, c, "f").MayDefineTests(); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestWhileKeepsItsMeaning(t *testing.T) {
	_, globals := mustRun(t, "xs, n = [1, 2, 3], 0\nwhile xs:\n  n += xs.pop()\nwhile None:\n  n = 0\nwhile n < 9 and 'yes':\n  n += 1")
	if got := globals["n"].String(); got != "9" {
		t.Errorf("got %s, want 9", got)
	}
}
