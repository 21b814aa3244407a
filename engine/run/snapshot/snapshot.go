// Package snapshot keeps the values of assert.snapshot, in one JSON file for each script, and
// writes what --update-snapshots stores once the tests that produced it have passed.
package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// File is a script's snapshots. It is read on first use, and safe for concurrent use.
type File struct {
	path   string
	gate   *host.Gate
	masker *result.Masker
	load   func() (*document, error)

	mu sync.Mutex
	// accepted holds the updates of passing attempts, by the number of their test.
	accepted map[int][]update
	// dropped holds the labels of the tests whose updates were not stored.
	dropped  map[int]string
	topLevel *Secrets
	fixtures []fixture
}

// An Edit returns the new content of a file and a line for each change. old is nil if the file is missing.
type Edit func(old []byte) (content []byte, changes []string, err error)

// update is a snapshot's new value or, if edit is set, a change to the file at path.
type update struct {
	key   string
	value []byte
	path  string
	edit  Edit
}

// For returns the snapshots of the script at a slash-separated path.
func For(script string, gate *host.Gate, masker *result.Masker) *File {
	name := strings.TrimSuffix(path.Base(script), ".star") + ".json"
	f := &File{
		path: path.Join(path.Dir(script), "__snapshots__", name), gate: gate, masker: masker,
		accepted: map[int][]update{}, dropped: map[int]string{}, topLevel: &Secrets{prefix: "file "},
	}
	f.load = sync.OnceValues(func() (*document, error) {
		content, err := gate.Read(f.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, result.Failf(result.KindData, "cannot read the snapshots in %s: %v", f.path, err)
		}
		return decode(f.path, content)
	})
	return f
}

// Settle takes a test's final verdict. A test that did not pass stores nothing, even if one of its trials did.
func (f *File) Settle(slot result.Slot, test *result.Test) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if test.Status == result.Passed {
		delete(f.dropped, slot.Test)
	} else if len(f.accepted[slot.Test]) > 0 {
		delete(f.accepted, slot.Test)
		f.dropped[slot.Test] = test.Label()
	}
}

// Save writes the accepted updates, and returns a line for each change. Each file is read again
// under a lock, so that what other tests and other processes stored is kept.
func (f *File) Save() (changes []string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	values := map[string][]byte{}
	var edits []update
	for _, test := range slices.Sorted(maps.Keys(f.accepted)) {
		for _, u := range f.accepted[test] {
			if u.edit != nil {
				edits = append(edits, u)
			} else {
				values[u.key] = u.value
			}
		}
	}
	if len(values) > 0 {
		edits = append(edits, update{path: f.path, edit: func(old []byte) ([]byte, []string, error) {
			stored, err := decode(f.path, old)
			if err != nil {
				return nil, nil, err
			}
			return stored.with(values)
		}})
	}
	for _, u := range edits {
		lines, failure := f.apply(u)
		changes, err = append(changes, lines...), errors.Join(err, failure)
	}
	for _, test := range slices.Sorted(maps.Keys(f.dropped)) {
		changes = append(changes, fmt.Sprintf("nothing was stored for %s, which did not pass", f.dropped[test]))
	}
	return changes, err
}

func (f *File) apply(u update) ([]string, error) {
	var changes []string
	err := f.gate.Update(u.path, func(old []byte) (content []byte, err error) {
		content, changes, err = u.edit(old)
		return content, err
	})
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	lines := []string{"updated " + u.path + ":"}
	for _, change := range changes {
		lines = append(lines, "  "+change)
	}
	return lines, nil
}
