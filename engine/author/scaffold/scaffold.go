// Package scaffold writes the files of a new test suite.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpe2e/engine/system/host"
)

//go:embed files
var templates embed.FS

// File is one that Write created, or Kept because it was there.
type File struct {
	Path string
	Kept bool
	// Lacks holds the ignore rules that a .gitignore which was kept does not have.
	Lacks []string
}

// StubFolder holds the editor stubs.
const StubFolder = ".starlark-stubs"

// Write creates each starter file and editor stub that folder lacks. It gives the starter files
// that it got to, and the folder of stubs as one.
func Write(folder string, stubs map[string]string) (files []File, err error) {
	entries, err := templates.ReadDir("files")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		content, err := templates.ReadFile("files/" + entry.Name())
		if err != nil {
			return files, err
		}
		// The templates' names keep this repository's own tools from acting on them.
		name := strings.TrimSuffix(strings.Replace(entry.Name(), "dot-", ".", 1), ".template")
		file, err := create(filepath.Join(folder, name), string(content))
		if err != nil {
			return files, err
		}
		if file.Kept && name == ".gitignore" {
			own, _ := os.ReadFile(file.Path) // one that cannot be read has no rule
			ownRules := strings.Fields(string(own))
			file.Lacks = slices.DeleteFunc(strings.Fields(string(content)), func(rule string) bool { return slices.Contains(ownRules, rule) })
		}
		files = append(files, file)
	}
	all := File{Path: filepath.Join(folder, StubFolder), Kept: true}
	for name, content := range stubs {
		stub, err := create(filepath.Join(all.Path, name), content)
		if err != nil {
			return files, err
		}
		all.Kept = all.Kept && stub.Kept
	}
	return append(files, all), nil
}

func create(path, content string) (File, error) {
	err := host.Create(path, content)
	if errors.Is(err, fs.ErrExist) {
		return File{Path: path, Kept: true}, nil
	}
	return File{Path: path}, err
}
