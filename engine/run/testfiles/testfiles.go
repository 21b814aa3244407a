// Package testfiles finds the scripts that hold tests, and writes their paths as they appear in test ids.
package testfiles

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Suffix marks the scripts that a search of a folder finds.
const Suffix = "_test.star"

// Discover turns files and folders into scripts: each once, in the order given, a folder's by
// name, and written with slashes relative to the working directory, as test ids are.
func Discover(paths []string) ([]string, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	files, seen := []string{}, map[string]bool{}
	add := func(path string) {
		if path = Relative(path); !seen[path] {
			seen[path] = true
			files = append(files, path)
		}
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: no such file or folder", root)
		} else if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(root)
			continue
		}
		err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fmt.Errorf("searching %s: %w", root, err)
			case entry.IsDir() && path != "." && IsForeignFolder(entry.Name()):
				return fs.SkipDir
			case !entry.IsDir() && (IsTestFile(entry.Name()) || isSuite(filepath.Join(root, path))):
				add(filepath.Join(root, path))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// IsTestFile reports whether a search of a folder takes a file as a script. Editors' lock files start with a dot.
func IsTestFile(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), Suffix) && !strings.HasPrefix(name, ".")
}

// IsForeignFolder reports whether a folder holds what tools put there, rather than the user's work.
func IsForeignFolder(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "__pycache__"
}

// Relative returns a path with slashes, relative to the working directory where it can.
func Relative(path string) string {
	if here, err := os.Getwd(); err == nil {
		if !filepath.IsAbs(path) {
			path = filepath.Join(here, path)
		}
		if relative, err := filepath.Rel(here, path); err == nil {
			path = relative
		}
	}
	return filepath.ToSlash(path)
}
