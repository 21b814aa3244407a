package system

import (
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/textfile"
)

// Files is the library of files and folders.
var Files = api.Library{
	Title: "Files",
	Funcs: []*api.Func{{
		Name: "read_file", Params: "path", Run: readFile,
		Doc: "Returns the content of a text file. Like every path in a script, a relative path starts from the folder of the file in which it is written.", Example: `expected = json.decode(read_file("order.json"))`,
	}, {
		Name: "write_file", Params: "path, text", Run: writeFile,
		Doc: "Writes a file, and creates any missing parent folders.", Example: `write_file(tmpdir() + "/notes.txt", "hello")`,
	}, {
		Name: "file_exists", Params: "path", Run: fileExists,
		Doc: "Returns whether a file or folder exists.", Example: `assert.false(file_exists(folder + "/deleted.txt"))`,
	}, {
		Name: "glob", Params: "pattern", Run: glob,
		Doc:     "Returns the matching paths, sorted. They are relative if the pattern is relative. `*`, `?` and `[a-z]` match within a name, and `**` any number of folders.",
		Example: `cases = [{"key": path} for path in glob("cases/**/*.json")]`,
	}, {
		Name: "tmpdir", Run: temporaryFolder,
		Doc: "Returns the absolute path of a new folder, which is removed when the iteration, test or file ends.", Example: `state = tmpdir() + "/memory.json"`,
	}},
}

func readFile(c *api.Call) (starlark.Value, error) {
	path := c.Arg("path")
	text, err := textfile.Decode(path.File(result.KindData))
	if err != nil {
		return nil, result.Failf(result.KindData, "%s: %v", path.Path(), err)
	}
	return starlark.String(text), nil
}

func fileExists(c *api.Call) (starlark.Value, error) {
	exists, err := c.Scope.File.Gate.Exists(c.Arg("path").Path())
	if err != nil {
		return nil, result.AsFailure(err, result.KindData)
	}
	return starlark.Bool(exists), nil
}

func glob(c *api.Call) (starlark.Value, error) {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(c.Arg("pattern").Text()))
	found, err := c.Scope.File.Gate.Glob(c.Scope.Ctx, runner.PathFrom(c.Thread, base), pattern)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, c.Errorf("%q is not a valid pattern", c.Arg("pattern").Text())
	} else if err != nil {
		return nil, result.AsFailure(err, result.KindData)
	}
	return api.List(found, func(name string) starlark.String { return starlark.String(path.Join(base, name)) }), nil
}

func writeFile(c *api.Call) (starlark.Value, error) {
	path, text := c.Arg("path").Path(), c.Arg("text").Text()
	if err := c.Scope.SideEffect("write_file()"); err != nil {
		return nil, err
	}
	if err := c.Scope.File.Gate.WriteContext(c.Scope.Ctx, path, []byte(text)); err != nil {
		return nil, result.AsFailure(err, result.KindData)
	}
	return nil, nil
}

func temporaryFolder(c *api.Call) (starlark.Value, error) {
	if err := c.Scope.File.Gate.Permit(host.WriteFile, os.TempDir()); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "mcpe2e-")
	if err != nil {
		return nil, result.AsFailure(err, result.KindConfig)
	}
	c.Scope.Owner.Release(func() error { return os.RemoveAll(folder) })
	// Servers compare and report real paths, and the temporary folder of macOS is a link.
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return nil, err
	}
	resolved, err = filepath.Abs(resolved)
	return starlark.String(resolved), err
}
