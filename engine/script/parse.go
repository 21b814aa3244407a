package script

import (
	"errors"
	"strings"

	"go.starlark.net/syntax"
)

// dialect is the language of every script. Imported names are globals, as in Python,
// so that a file can take in the tests of another.
var dialect = &syntax.FileOptions{
	Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true, LoadBindsGlobally: true,
}

// Parse gives the syntax of a script whose lines end in LF.
func Parse(text string) (*syntax.File, error) { return parse("", text, scan(text)) }

// parse reads a file in which `load` is both the import statement and an ordinary name. Only the
// scanner knows keywords, so each `load` that is no import is parsed under an alias of the same
// width, which moves no position, and gets its name back in the tree.
func parse(path, text string, ts tokens) (*syntax.File, error) {
	alias := loadAlias(ts)
	var disguised strings.Builder
	copied := 0
	for i, t := range ts.list {
		if t.text == "load" && !ts.opensImport(i) {
			disguised.WriteString(text[copied:t.offset])
			disguised.WriteString(alias)
			copied = t.end()
		}
	}
	disguised.WriteString(text[copied:])

	tree, err := dialect.Parse(path, disguised.String(), 0)
	if bad, ok := errors.AsType[syntax.Error](err); ok {
		bad.Msg = strings.ReplaceAll(bad.Msg, alias, "load")
		return nil, bad
	} else if err != nil {
		return nil, err
	}
	syntax.Walk(tree, func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Ident); ok && name.Name == alias {
			name.Name = "load"
		}
		return true
	})
	return tree, nil
}

// opensImport reports whether a statement starts at token i with `load(` and a string.
func (ts tokens) opensImport(i int) bool {
	first := ts.get(i)
	return first.text == "load" && first.opens && ts.get(i+1).text == "(" && ts.get(i+2).kind == tokenString
}

// loadAlias gives a name of four runes that the file does not use.
func loadAlias(ts tokens) string {
	const stem, firstLetter = "loa", '\u4e00'
	taken := map[string]bool{}
	for _, t := range ts.list {
		if at := strings.Index(t.text, stem); at >= 0 && t.kind != tokenString {
			taken[t.text[at:]] = true
		}
	}
	letter := firstLetter
	for taken[stem+string(letter)] {
		letter++
	}
	return stem + string(letter)
}
