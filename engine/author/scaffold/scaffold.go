// Package scaffold writes the files of a new test suite.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpe2e/engine/run/project"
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

// SchemaName is the file among the stubs that describes mcpe2e.yaml.
const SchemaName = "mcpe2e.schema.json"

// Suite says what to write.
type Suite struct {
	Stubs map[string]string
	// Project is the project file that the folder already falls under, or "". A second one would hide its environments.
	Project string
	// Server is nil for the demo server.
	Server *OwnServer
}

// starters returns the content of each starter file, by name.
func (s Suite) starters(folder string) (map[string]string, error) {
	entries, err := templates.ReadDir("files")
	if err != nil {
		return nil, err
	}
	starters := map[string]string{}
	for _, entry := range entries {
		content, err := templates.ReadFile("files/" + entry.Name())
		if err != nil {
			return nil, err
		}
		// The templates' names keep this repository's own tools from acting on them.
		starters[strings.TrimSuffix(strings.Replace(entry.Name(), "dot-", ".", 1), ".template")] = string(content)
	}
	if s.Server != nil {
		maps.DeleteFunc(starters, func(name, _ string) bool { return strings.HasPrefix(name, "shop_") })
		starters["server_test.star"] = s.Server.test()
		if s.Project == "" {
			starters[project.FileName] = strings.Replace(starters[project.FileName], "server: demo\n", s.Server.settings(folder), 1)
		}
		if variables := s.Server.Variables; len(variables) > 0 {
			advice, _, _ := strings.Cut(starters[".env.example"], "\n")
			starters[".env.example"] = advice + "\n" + strings.Join(variables, "=\n") + "=\n"
		}
	}
	return starters, nil
}

// Write creates each starter file and editor stub that folder lacks. It returns the starter files
// that it got to, and the folder of stubs as one.
func Write(folder string, suite Suite) (files []File, err error) {
	starters, err := suite.starters(folder)
	if err != nil {
		return nil, err
	}
	if suite.Project != "" {
		delete(starters, project.FileName)
		files = append(files, File{Path: suite.Project, Kept: true})
	}
	for _, name := range slices.Sorted(maps.Keys(starters)) {
		content := starters[name]
		file, err := create(filepath.Join(folder, name), content)
		if err != nil {
			return files, err
		}
		if file.Kept && name == ".gitignore" {
			own, _ := os.ReadFile(file.Path) // one that cannot be read has no rule
			ownRules := strings.Fields(string(own))
			file.Lacks = slices.DeleteFunc(strings.Fields(content), func(rule string) bool { return slices.Contains(ownRules, rule) })
		}
		files = append(files, file)
	}
	all := File{Path: filepath.Join(folder, StubFolder), Kept: true}
	for name, content := range suite.Stubs {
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
