package host

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Replace writes a file beside path and renames it into place, so that a failure or a full disk
// leaves the old one whole. A path that is no regular file, such as a pipe, is written directly.
func Replace(path string, write func(io.Writer) error) error {
	// A link stays a link. Those such as /dev/stdout stand for a file that is already open.
	if target, err := filepath.EvalSymlinks(path); err == nil && !strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/proc/") {
		path = target
	}
	mode := os.FileMode(0o666)
	if info, err := os.Lstat(path); err == nil {
		if !info.Mode().IsRegular() {
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
			if err != nil {
				return err
			}
			return fill(file, write)
		}
		mode = info.Mode().Perm()
	}
	draft := filepath.Join(filepath.Dir(path), ".mcpe2e-"+rand.Text()+".tmp")
	if err := create(draft, mode, write); err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == draft {
			return &fs.PathError{Op: "write", Path: path, Err: failure.Err}
		}
		return err
	}
	defer os.Remove(draft)
	return os.Rename(draft, path)
}

// Create writes a file whole or not at all. Where there is one already, its error is fs.ErrExist.
func Create(path, content string) error {
	return create(path, 0o666, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}

func create(path string, mode os.FileMode, write func(io.Writer) error) error {
	if err := MakeFolder(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = fill(file, write); err != nil {
		_ = os.Remove(path)
	}
	return err
}

func fill(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 64<<10)
	return cmp.Or(write(buffered), buffered.Flush(), file.Close())
}
