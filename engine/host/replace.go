package host

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Replace writes a file beside path and renames it into place, so that a failure or a full disk
// leaves the old one whole. A path that is no regular file, such as a pipe, is written directly.
func Replace(path string, write func(io.Writer) error) error {
	mode := os.FileMode(0o666)
	if info, err := os.Lstat(path); err == nil {
		if !info.Mode().IsRegular() {
			return writeFile(path, os.O_TRUNC, mode, write)
		}
		mode = info.Mode().Perm()
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	draft := filepath.Join(folder, ".mcpe2e-"+rand.Text()+".tmp")
	defer os.Remove(draft)
	if err := writeFile(draft, os.O_EXCL, mode, write); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func writeFile(path string, flag int, mode os.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Close())
}
