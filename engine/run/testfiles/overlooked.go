package testfiles

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
	"mcpe2e/engine/text/lazy"
)

// maxEntries bounds a search outside the given paths, since a link may lead to a whole disk.
const maxEntries = 20000

var (
	// scriptName also matches the extensions that other Starlark tools and Windows editors add.
	scriptName = lazy.Regexp(`(?i)^[^.#].*\.(star|starlark|sky|star\.txt)$`)
	// testName matches test_x, x.test, x_tests, x-spec, xTest and TestX, but not latest or testing.
	testName = lazy.Regexp(`(^|[^A-Za-z])([Tt]ests?|[Ss]pecs?)[^a-z]|(^|[^A-Za-z])TESTS?[^A-Z]|[a-z](Tests?|Spec)\.`)
)

// Overlooked reports the files with tests that Discover passes over although they seem meant to run:
// those named almost as a test file, and those in a linked folder. It leaves out a file that is among
// the scripts to run, by any path, and one that another script imports.
func Overlooked(paths, scripts []string, read func(path string) ([]byte, error)) (found []*result.Failure) {
	var s search
	for _, root := range paths {
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			s.walk(root, "")
		}
	}
	suspects := slices.DeleteFunc(slices.Clone(s.files), func(file scriptFile) bool {
		if name := path.Base(file.path); !testName().MatchString(name) && !IsTestFile(name) || IsTestFile(name) && file.link == "" {
			return true
		}
		outline, err := outlineOf(file.path, read)
		return err == nil && !outline.HasTests
	})
	if len(suspects) == 0 {
		return nil
	}
	// The importer of shared tests may lie outside the paths of this run.
	s.bounded = true
	s.walk(".", "")
	used := s.imported(scripts, read)
	for _, file := range scripts {
		used[realPath(file)] = true
	}
	for _, file := range suspects {
		if resolved := realPath(file.path); !used[resolved] {
			used[resolved] = true
			found = append(found, file.explain())
		}
	}
	return found
}

// scriptFile is a file of Starlark. link is the linked folder through which it was found, if any.
type scriptFile struct{ path, link string }

func (f scriptFile) explain() *result.Failure {
	failure := result.Failf(result.KindScript, "its tests do not run, because its name does not end in %s", Suffix).
		WithHint("rename the file, or name it on the command line")
	if f.link != "" {
		failure = result.Failf(result.KindScript, "its tests do not run, because %s is a symbolic link, which a search does not follow", f.link).
			WithHint("name " + f.link + " on the command line")
	}
	failure.Position = result.Position{File: f.path}
	return failure
}

// search collects scripts of any name, and follows links to folders.
type search struct {
	files []scriptFile
	// bounded makes every entry count towards maxEntries. Those behind a link always do.
	bounded bool
	entries int
}

func (s *search) walk(folder, link string) {
	entries, _ := os.ReadDir(folder) // Discover reports the folders that matter and cannot be read.
	for _, entry := range entries {
		if s.bounded || link != "" {
			if s.entries++; s.entries > maxEntries {
				return
			}
		}
		file, kind, via := filepath.Join(folder, entry.Name()), entry.Type(), link
		if kind == fs.ModeSymlink {
			info, err := os.Stat(file)
			if err != nil || leadsUp(file) {
				continue
			}
			if kind = info.Mode().Type(); link == "" {
				via = Relative(file)
			}
		}
		if kind.IsDir() && !IsForeignFolder(entry.Name()) {
			s.walk(file, via)
		} else if kind.IsRegular() && scriptName().MatchString(entry.Name()) {
			s.files = append(s.files, scriptFile{Relative(file), link})
		}
	}
}

// imported returns the real paths of the files that the scripts, or any that the search found, import.
func (s *search) imported(scripts []string, read func(string) ([]byte, error)) map[string]bool {
	pending, seen, imported := slices.Clone(scripts), map[string]bool{}, map[string]bool{}
	for _, file := range s.files {
		pending = append(pending, file.path)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if file := pending[0]; !seen[file] {
			seen[file] = true
			outline, _ := outlineOf(file, read) // A file that does not parse imports nothing.
			for _, target := range outline.Imports {
				imported[realPath(target)], pending = true, append(pending, target)
			}
		}
	}
	return imported
}

func outlineOf(file string, read func(string) ([]byte, error)) (script.Outline, error) {
	content, err := read(file)
	if err != nil {
		return script.Outline{}, err
	}
	return script.ReadOutline(file, content)
}

// leadsUp reports whether a link points to a folder that holds the link.
func leadsUp(link string) bool {
	separator := string(filepath.Separator)
	return strings.HasPrefix(realPath(filepath.Dir(link))+separator, strings.TrimSuffix(realPath(link), separator)+separator)
}

// realPath returns one absolute path for a file, whatever links lead to it.
func realPath(file string) string {
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	return file
}
