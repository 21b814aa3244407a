package proc

import (
	"errors"
	"io/fs"
	"os/exec"
)

// IsMissing says that there is no such program as the spec names.
func IsMissing(spec Spec) bool {
	_, err := find(spec)
	return errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)
}
