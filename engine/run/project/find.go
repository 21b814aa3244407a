package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// FileName is the file whose folder is a project's root.
const FileName = "mcpe2e.yaml"

// otherSpelling is not read, but is too easy a mistake to pass over in silence.
const otherSpelling = "mcpe2e.yml"

// Find returns the path of the nearest project file in or above a folder, relative to the working
// directory, or "". Where there is none, misnamed is a file that was probably meant to be one.
func Find(folder string) (path, misnamed string, err error) {
	here, err := realPath(".")
	if err != nil {
		return "", "", nil //nolint:nilerr // A folder that has been removed is in no project.
	}
	if folder, err = realPath(folder); err != nil {
		return "", "", err
	}
	for start := folder; folder == start || !isShared(folder); folder = filepath.Dir(folder) {
		relative, err := filepath.Rel(here, folder)
		if err != nil {
			relative = folder
		}
		// A broken link counts, so that reading it fails rather than leaves the run without its guard.
		if _, err := os.Lstat(filepath.Join(folder, FileName)); err == nil {
			return filepath.Join(relative, FileName), "", nil
		}
		if _, err := os.Stat(filepath.Join(folder, otherSpelling)); err == nil && misnamed == "" {
			misnamed = filepath.Join(relative, otherSpelling)
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return "", misnamed, nil
}

// realPath returns an absolute path without links, from which ".." leads where the system takes it. The path need not exist.
func realPath(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		return realPath(parent)
	}
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, resolved), err
}

// isShared reports whether a folder is like /tmp, where another user could leave a project file that starts commands.
func isShared(folder string) bool {
	info, err := os.Stat(folder)
	return err == nil && info.Mode()&fs.ModeSticky != 0 && info.Mode().Perm()&0o002 != 0
}

// Origin is the folder in which a command was typed, relative to the project's root.
type Origin string

// Enter makes a project's root the working directory, and returns the folder that it has left.
func Enter(root string) (Origin, error) {
	if root == "." {
		return ".", nil
	}
	shown, _ := os.Getwd() // realPath fails if this does
	from, err := realPath(".")
	if err != nil {
		return "", err
	}
	origin, err := filepath.Rel(filepath.Join(from, root), from)
	if err != nil {
		return "", err
	}
	if home := os.Getenv("MCPE2E_HOME"); home != "" && !filepath.IsAbs(home) {
		err = os.Setenv("MCPE2E_HOME", filepath.Join(from, home))
	}
	// PWD keeps the links by which the user came, so that absolute paths through them give the same test ids.
	return Origin(origin), errors.Join(err, os.Chdir(root), os.Setenv("PWD", filepath.Join(shown, root)))
}

// Path returns a path that was typed in the origin as it is spelt from the root. What is no file's name stays as it is.
func (o Origin) Path(typed string) string {
	if o == "" || o == "." || typed == "" || typed[0] == '-' || filepath.IsAbs(typed) {
		return typed
	}
	return filepath.Join(string(o), typed)
}
