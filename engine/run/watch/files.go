package watch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"

	"mcpe2e/engine/run/testfiles"
)

// fileWatcher watches folders, never files: an editor's save puts a new file in the old one's place.
type fileWatcher struct {
	notifier *fsnotify.Watcher
	// trees holds the folders whose new subfolders are watched too.
	trees map[string]bool
}

func newFileWatcher(paths, folders []string) (*fileWatcher, error) {
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &fileWatcher{notifier: notifier, trees: map[string]bool{}}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, root := range append(paths, folders...) {
		if _, err := w.watchTree(canonical(root)); err != nil {
			w.close()
			return nil, fmt.Errorf("cannot watch %s: %w", root, err)
		}
		if canonical(root) != "." {
			w.watchFile(root) // a build may remove the folder, and make it again
		}
	}
	return w, nil
}

func (w *fileWatcher) close()                        { _ = w.notifier.Close() }
func (w *fileWatcher) events() <-chan fsnotify.Event { return w.notifier.Events }
func (w *fileWatcher) errors() <-chan error          { return w.notifier.Errors }

// watchFile watches the folder of a file that need not exist, or the nearest one above it that does.
func (w *fileWatcher) watchFile(file string) {
	folder := filepath.Dir(canonical(file))
	for w.notifier.Add(folder) != nil && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		w.trees[folder] = true
	}
}

// watchTree gives the files that are already there.
func (w *fileWatcher) watchTree(root string) (files []string, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		w.watchFile(root)
		return nil, err
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			files = append(files, path)
			return nil
		case path != root && testfiles.IsForeignFolder(entry.Name()):
			return fs.SkipDir
		}
		w.trees[filepath.Clean(path)] = true
		return w.notifier.Add(path)
	})
	return files, err
}

// changedBy gives the files whose content an event may have changed.
func (w *fileWatcher) changedBy(event fsnotify.Event) []string {
	if event.Op == fsnotify.Chmod {
		return nil
	}
	path := filepath.Clean(event.Name)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}
	}
	if !w.trees[path] && (!w.trees[filepath.Dir(path)] || testfiles.IsForeignFolder(filepath.Base(path))) {
		return nil
	}
	files, _ := w.watchTree(path) // it may be gone again
	return files
}
