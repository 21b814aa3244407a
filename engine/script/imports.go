package script

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// link compiles the imports of a program, and checks that each defines the names asked of it.
// chain lists the files being compiled, ending in this one.
func (c *Compiler) link(u *unit, program *Program, chain []string) *result.Failure {
	src := program.source
	for _, statement := range src.tree.Stmts {
		load, ok := statement.(*syntax.LoadStmt)
		if !ok {
			continue
		}
		target := importPath(program.Path, load.ModuleName())
		u.tried = append(u.tried, target)
		if at := slices.Index(chain, target); at >= 0 {
			return src.failf(spanOf(load.Module), "import cycle: %s -> %s", strings.Join(chain[at:], " -> "), target).
				WithHint("move the code that these files share into a new file that imports none of them")
		}
		imported := c.unit(target, chain)
		if imported.unread != nil {
			failure := unreadable(target, imported.unread)
			failure.Position = src.position(spanOf(load.Module))
			if errors.Is(imported.unread, fs.ErrNotExist) {
				failure.Hint = c.missingImportHint(target)
			}
			return failure
		}
		if imported.failure != nil {
			return imported.failure
		}
		exported := slices.DeleteFunc(imported.program.globalNames(), func(name string) bool { return name[0] == '_' })
		for _, name := range load.From {
			if !slices.Contains(exported, name.Name) {
				return src.failf(spanOf(name), "%s does not define %s", target, name.Name).
					WithHint(suggest.Hint(name.Name, exported, "names to import"))
			}
		}
		program.imports[load.ModuleName()] = imported.program
	}
	return nil
}

// importPath gives the path of the file that an import in the file from means.
func importPath(from, spelt string) string {
	if isStd(spelt) {
		return spelt
	}
	if path.IsAbs(spelt) || filepath.IsAbs(spelt) {
		return path.Clean(filepath.ToSlash(spelt))
	}
	return path.Join(path.Dir(from), filepath.ToSlash(spelt))
}

func (c *Compiler) missingImportHint(target string) string {
	switch {
	case isStd(target):
		var names []string
		if c.Stdlib != nil {
			names, _ = fs.Glob(c.Stdlib, "*.star") // Only a bad pattern is an error.
		}
		hint := suggest.Hint(strings.TrimPrefix(target, stdPrefix), names, "libraries")
		return strings.Replace(hint, `"`, `"`+stdPrefix, 1)
	case path.Ext(target) != ".star":
		return hintLoadForms
	}
	return "the path of an import is relative to the file that contains the import"
}
