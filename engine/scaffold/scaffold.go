// Package scaffold writes the files of a new test suite.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:embed files
var templates embed.FS

// File is one that Write created, or Kept because it was there.
type File struct {
	Path string
	Kept bool
}

// Write creates each starter file that folder lacks. It gives those that it got to.
func Write(folder string) (files []File, err error) {
	entries, err := templates.ReadDir("files")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		content, err := templates.ReadFile("files/" + entry.Name())
		if err != nil {
			return files, err
		}
		// The templates' names keep this repository's own tools from acting on them.
		name := strings.TrimSuffix(strings.Replace(entry.Name(), "dot-", ".", 1), ".template")
		path := filepath.Join(folder, name)
		err = create(path, content)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return files, err
		}
		files = append(files, File{Path: path, Kept: err != nil})
	}
	return files, nil
}

func create(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
