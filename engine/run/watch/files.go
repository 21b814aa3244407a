package watch

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"mcpe2e/engine/run/testfiles"
)

// fileWatcher finds changes by comparing what each path leads to now with what it led to before.
// Notifications only say when to look. They cannot say what changed, because they follow a folder
// when it is renamed, and do not follow a link when it is pointed elsewhere.
type fileWatcher struct {
	notifier *fsnotify.Watcher
	// searched are the folders that may gain scripts, and sources those whose every file is compared.
	searched, sources []string
	// named holds the files that are compared wherever they are. They need not exist.
	named map[string]bool
	last  snapshot
	// written holds the files with a write since the last scan, which their size and time may not show.
	written map[string]bool
}

// snapshot is what one scan found. Files are keyed by their paths as written in scripts, and folders by canonical path.
type snapshot struct{ files, folders map[string]fs.FileInfo }

// change is a file that is not what it was.
type change struct {
	path string
	// edited is false for a file that has appeared or disappeared.
	edited bool
	found  time.Time
}

func newFileWatcher(paths, sources, shared []string) (*fileWatcher, error) {
	for _, root := range slices.Concat(paths, sources) {
		if _, err := os.Stat(root); err != nil {
			return nil, fmt.Errorf("cannot watch %s: %w", root, err)
		}
	}
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	w := &fileWatcher{notifier: notifier, searched: paths, sources: relatives(sources), named: map[string]bool{}, written: map[string]bool{}}
	for _, file := range relatives(shared) {
		w.named[file] = true
	}
	w.scan()
	return w, nil
}

func (w *fileWatcher) close()                        { _ = w.notifier.Close() }
func (w *fileWatcher) events() <-chan fsnotify.Event { return w.notifier.Events }
func (w *fileWatcher) errors() <-chan error          { return w.notifier.Errors }

func (w *fileWatcher) note(event fsnotify.Event) {
	if event.Has(fsnotify.Write) {
		w.written[filepath.ToSlash(filepath.Clean(event.Name))] = true
	}
}

// add starts to compare a file. If it was not compared before, add returns its present state.
func (w *fileWatcher) add(file string) fs.FileInfo {
	w.named[file] = true
	if w.last.files[file] != nil {
		return nil
	}
	w.last.addFile(file)
	return w.last.files[file]
}

// scan returns the changes since the last scan, and moves the notifications to the folders that matter now.
func (w *fileWatcher) scan() (changes []change) {
	now := snapshot{map[string]fs.FileInfo{}, map[string]fs.FileInfo{}}
	for _, root := range w.sources {
		now.addTree(root, nil)
	}
	for file := range w.named {
		now.addFile(file)
		now.addFolderOf(file)
	}
	for _, root := range w.searched {
		now.addSearched(root)
	}
	for file, info := range now.files {
		if before := w.last.files[file]; before == nil || w.written[file] || !isUnchanged(before, info) {
			changes = append(changes, change{file, before != nil, time.Now()})
		}
	}
	for file := range w.last.files {
		if now.files[file] == nil {
			changes = append(changes, change{file, false, time.Now()})
		}
	}
	w.subscribe(now.folders)
	w.last = now
	clear(w.written)
	return changes
}

func isUnchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}

// subscribe asks for notifications from these folders alone. Where that fails, the periodic scan finds the change.
func (w *fileWatcher) subscribe(folders map[string]fs.FileInfo) {
	missing := maps.Clone(folders)
	for _, watched := range w.notifier.WatchList() {
		if folder := filepath.ToSlash(watched); os.SameFile(w.last.folders[folder], folders[folder]) {
			delete(missing, folder)
		} else {
			_ = w.notifier.Remove(watched)
		}
	}
	for folder := range missing {
		_ = w.notifier.Add(folder)
	}
}

// addFile records the regular file that a path leads to, if there is one.
func (s snapshot) addFile(file string) {
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
		s.files[file] = info
	}
}

// addFolderOf records the folders in which a file can be saved: that of its name, and that of a link's target.
func (s snapshot) addFolderOf(file string) {
	folders := []string{filepath.Dir(file)}
	if _, err := os.Readlink(file); err == nil {
		folders = append(folders, filepath.Dir(canonical(file)))
	}
	for _, folder := range folders {
		if s.folders[filepath.ToSlash(folder)] == nil {
			if info, err := os.Stat(folder); err == nil {
				s.folders[canonical(folder)] = info
			}
		}
	}
}

// addTree records a file, or all below a folder. It follows links, except back to a folder above.
func (s snapshot) addTree(path string, above []fs.FileInfo) {
	info, err := os.Stat(path)
	if above == nil {
		s.addFolderOf(path) // A build may remove the folder and make it again.
	}
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		s.files[path] = info
	case !info.IsDir() || above != nil && testfiles.IsForeignFolder(filepath.Base(path)):
	case !slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		s.folders[canonical(path)] = info
		entries, _ := os.ReadDir(path) // The files of a folder that cannot be read count as gone.
		for _, entry := range entries {
			s.addTree(filepath.ToSlash(filepath.Join(path, entry.Name())), append(above, info))
		}
	}
}

// addSearched records the folders in which a search would find a new script.
func (s snapshot) addSearched(root string) {
	root = canonical(root)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // the search itself reports what cannot be read
		}
		if path != root && testfiles.IsForeignFolder(entry.Name()) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil {
			s.folders[filepath.ToSlash(path)] = info
		}
		return nil
	})
}

// canonical returns one spelling for a file, whatever links lead to it.
func canonical(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	}
	return testfiles.Relative(file)
}

func relatives(files []string) (spelt []string) {
	for _, file := range files {
		spelt = append(spelt, testfiles.Relative(file))
	}
	return spelt
}
