package host

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const stateDirName = ".mcpe2e"

// stateRoot holds the state folder, unless MCPE2E_HOME names another.
var stateRoot = "."

// KeepStateIn puts the state folder in a project's root. Call it before any work starts.
func KeepStateIn(root string) { stateRoot = root }

// StateDir is the folder where mcpe2e keeps history and tokens. It may not exist yet.
func StateDir() string {
	return cmp.Or(os.Getenv("MCPE2E_HOME"), filepath.Join(stateRoot, stateDirName))
}

// MakeFolder is os.MkdirAll, except that a state folder on the way ignores itself in git.
func MakeFolder(path string, perm os.FileMode) error {
	return makeFolder(path, StateDir(), perm)
}

// MakeStateFolder makes a private folder for history or the web app's data, which ignores itself in git.
func MakeStateFolder(path string) error { return makeFolder(path, path, 0o700) }

// makeFolder leaves alone a state folder of another name that already exists, since it may hold the user's own files.
func makeFolder(path, state string, perm os.FileMode) error {
	_, err := os.Stat(state)
	stateIsNew := errors.Is(err, fs.ErrNotExist)
	if err := os.MkdirAll(path, perm); err != nil {
		return err
	}
	if stateIsNew {
		ignoreInGit(state)
	}
	for folder := filepath.Clean(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == stateDirName {
			ignoreInGit(folder)
		}
	}
	return nil
}

// ignoreInGit keeps a .gitignore that is there. It does nothing if the folder is missing or read-only.
func ignoreInGit(folder string) {
	path := filepath.Join(folder, ".gitignore")
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
		if _, err = file.WriteString("*\n"); cmp.Or(err, file.Close()) != nil {
			_ = os.Remove(path) // The next run tries again.
		}
	}
}
