package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"mcpe2e/engine/result"
)

// mostMatches bounds the paths that Glob returns.
const mostMatches = 100_000

// Exists reports whether a file or folder is there. It returns an error if that cannot be told, as in a folder that may not be read.
func (g *Gate) Exists(path string) (bool, error) {
	if _, provided := g.provided[Key(path)]; provided {
		return true, nil
	}
	if err := g.touch(ReadFile, path, g.read); err != nil {
		return false, err
	}
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false, nil
	}
	return err == nil, err
}

// Glob returns the sorted paths below a folder that match a pattern and that the policy lets a script read.
// It does not follow links to folders.
func (g *Gate) Glob(ctx context.Context, folder, pattern string) (found []string, err error) {
	if g.provided != nil {
		return nil, result.Failf(result.KindScript, "a worker cannot search the coordinator's folders").WithHint("call glob() in the test, and pass its result to the load with shared =")
	}
	if err := g.touch(ReadFile, folder, g.read); err != nil {
		return nil, err
	}
	err = doublestar.GlobWalk(cancellableFS{os.DirFS(folder), ctx}, pattern, func(name string, _ fs.DirEntry) error {
		if len(found) == mostMatches {
			return fmt.Errorf("more than %d paths match", mostMatches)
		}
		if g.policy(ReadFile, filepath.Join(folder, name)) {
			found = append(found, name)
		}
		return nil
	}, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	slices.Sort(found)
	return found, err
}

// cancellableFS ends a search that matches nothing for a long time.
type cancellableFS struct {
	fs.FS
	ctx context.Context
}

func (c cancellableFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(c.FS, name) }

func (c cancellableFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if c.ctx.Err() != nil {
		return nil, result.Stopped(c.ctx)
	}
	return fs.ReadDir(c.FS, name)
}
