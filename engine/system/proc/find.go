package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"mcpe2e/engine/result"
)

var errNoFolder = errors.New("its working folder does not exist")

var providers = map[string]string{
	"node": "Node.js", "npx": "Node.js", "npm": "Node.js", "uv": "uv", "uvx": "uv", "docker": "Docker",
	"python": "Python (it may be called python3)", "python3": "Python", "bunx": "Bun",
}

// interpreters maps a script's extension to the program that usually runs it.
var interpreters = map[string]string{".py": "python3", ".js": "node", ".mjs": "node", ".cjs": "node"}

// find resolves the command as the child's own shell would: by its folder and its PATH.
func find(spec Spec) (string, error) {
	dir, err := filepath.Abs(spec.Dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%w: %s", errNoFolder, spec.Dir)
	}
	within := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	if filepath.Base(spec.Command) != spec.Command {
		return exec.LookPath(within(spec.Command))
	}
	search := os.Getenv("PATH")
	for _, entry := range spec.Env {
		if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") {
			search = value
		}
	}
	for _, folder := range filepath.SplitList(search) {
		if path, err := exec.LookPath(within(filepath.Join(folder, spec.Command))); err == nil {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

func spawnFailure(spec Spec, err error) error {
	if wrapped, ok := errors.AsType[*exec.Error](err); ok {
		err = wrapped.Err
	}
	failure := result.Failf(result.KindSpawn, "cannot start %q: %v", spec.Command, err)
	missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)
	switch {
	case errors.Is(err, errNoFolder):
		failure.Hint = "check the cwd setting, which names the working folder"
	case missing && strings.Contains(spec.Command, " "):
		failure.Hint = "put only the program in command, and its arguments in args"
	case filepath.Ext(spec.Command) == ".star":
		failure.Hint = "this is a test script, not a server; run it with: mcpe2e script run " + spec.Command
	case missing && interpreters[filepath.Ext(spec.Command)] != "" && filepath.Base(spec.Command) == spec.Command:
		failure.Hint = fmt.Sprintf(`start a script through its interpreter, as in "%s %s"`, interpreters[filepath.Ext(spec.Command)], spec.Command)
	case missing && providers[spec.Command] != "":
		failure.Hint = "install " + providers[spec.Command] + ", or add it to PATH"
	case missing:
		failure.Hint = "check the spelling and PATH. For a server's name, put its config file in the working folder or pass --config. For a program in the working folder, write ./ before its name. For a script, install the interpreter on its #! line"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOEXEC):
		failure.Hint = "make the file executable, or start it through its interpreter, such as node or python3"
	}
	return failure
}
