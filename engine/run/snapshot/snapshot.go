// Package snapshot keeps the values of assert.snapshot: one JSON file for each script.
package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/textfile"
)

// format is the version of the file.
const format = 1

type document struct {
	Format    int                        `json:"format"`
	Snapshots map[string]json.RawMessage `json:"snapshots"`
}

// File is a script's snapshots. It is read on first use, and safe for concurrent use.
type File struct {
	path string
	gate *host.Gate
	load func() (map[string]json.RawMessage, error)

	mu      sync.Mutex
	updated map[string]bool
}

// For gives the snapshots of the script at a slash-separated path.
func For(script string, gate *host.Gate) *File {
	name := strings.TrimSuffix(path.Base(script), ".star") + ".json"
	file := &File{path: path.Join(path.Dir(script), "__snapshots__", name), gate: gate, updated: map[string]bool{}}
	file.load = sync.OnceValues(file.read)
	return file
}

func (f *File) read() (map[string]json.RawMessage, error) {
	stored := document{Snapshots: map[string]json.RawMessage{}}
	raw, err := f.gate.Read(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return stored.Snapshots, nil
	}
	if err == nil {
		raw, err = textfile.Decode(raw)
	}
	if err == nil {
		err = json.Unmarshal(raw, &stored)
	}
	switch {
	case err != nil:
		return nil, result.Failf(result.KindData, "cannot read the snapshots in %s: %v", f.path, err)
	case stored.Format != format || stored.Snapshots == nil:
		return nil, result.Failf(result.KindData, "%s does not hold snapshots of format %d", f.path, format)
	}
	return stored.Snapshots, nil
}

// Match gives the JSON stored under key. With update, the first value that a run offers for a
// key replaces it, so that a second one must still agree.
func (f *File) Match(key string, value []byte, update bool) ([]byte, error) {
	snapshots, err := f.load()
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if update && !f.updated[key] {
		f.updated[key], snapshots[key] = true, value
	}
	stored, ok := snapshots[key]
	if !ok {
		return nil, result.Failf(result.KindAssertion, "%s has no snapshot %q", f.path, key).
			WithHint("run with --update-snapshots to store it, then read it and commit it")
	}
	return stored, nil
}

// Save writes the file if anything was updated. Snapshots that the run did not reach are kept.
func (f *File) Save() error {
	if len(f.updated) == 0 {
		return nil
	}
	snapshots, _ := f.load() // nothing is updated after a failed read
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document{Format: format, Snapshots: snapshots}); err != nil {
		return err
	}
	return f.gate.Write(f.path, content.Bytes())
}
