package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lockTimeout bounds the wait for another process, which holds the lock for one read and one write.
const lockTimeout = 10 * time.Second

// Update replaces a file with what edit makes of its content, which is nil for a missing file.
// Processes that update one file take turns, so that none loses another's changes. If edit returns nil, nothing is written.
func (g *Gate) Update(path string, edit func(old []byte) ([]byte, error)) error {
	if err := g.touch(WriteFile, path, g.written); err != nil {
		return err
	}
	var old []byte
	// A pipe or a device has no content to keep.
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		unlock, err := lockFolderOf(path)
		if err != nil {
			return fmt.Errorf("write %s: %w", path, err)
		}
		defer unlock()
		if old, err = g.Read(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	content, err := edit(old)
	if err != nil || content == nil {
		return err
	}
	return g.Write(path, content)
}

// lockFolderOf takes a lock file beside path. Unlocking removes it, because the folder is one that users commit.
func lockFolderOf(path string) (unlock func(), err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := MakeFolder(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	for {
		lock := flock.New(filepath.Join(filepath.Dir(path), ".mcpe2e-lock.tmp"), flock.SetPermissions(0o666))
		if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("another process has held %s for %s", lock.Path(), lockTimeout)
		} else if err != nil {
			return nil, err
		}
		// The previous holder may have removed the file that this process was waiting on.
		held, _ := lock.Stat()
		if current, err := os.Stat(lock.Path()); err == nil && os.SameFile(held, current) {
			return func() {
				stillThere := os.Remove(lock.Path()) != nil
				_ = lock.Unlock()
				if stillThere { // Windows removes only a file that nobody has open.
					_ = os.Remove(lock.Path())
				}
			}, nil
		}
		_ = lock.Unlock()
	}
}
