package snapshot

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// Attempt is one execution of a test, or of a top level. The file's mutex guards it.
type Attempt struct {
	file    *File
	slot    result.Slot
	test    *result.Test
	secrets *Secrets
	// count numbers the snapshots that have no name.
	count int
	// unnamed holds the secrets that the script has no name for, in the order in which snapshots met them.
	unnamed []string
	updates []update
	// checked holds the keys of the snapshots that were asked for.
	checked map[string]bool
}

// Begin starts an attempt at a test.
func (f *File) Begin(slot result.Slot, test *result.Test) *Attempt {
	a := &Attempt{file: f, slot: slot, test: test, secrets: &Secrets{}}
	if slot.Test == 0 {
		a.secrets = f.topLevel
	}
	return a
}

// Request is one call of assert.snapshot.
type Request struct {
	// Name is "" for a snapshot that is known by its number.
	Name  string
	Value []byte
	// Update stores the value. Only the first value that a run offers for a name is stored, so a second must agree with it.
	Update bool
	// Parallel says that the order of this snapshot among the test's others may differ between runs.
	Parallel bool
}

// Match returns the JSON that a value must equal, and the value with its secrets hidden as they are in that JSON.
func (a *Attempt) Match(request Request) (stored, hidden []byte, err error) {
	f := a.file
	document, err := f.load()
	if err != nil {
		return nil, nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if request.Name == "" {
		a.count++
		request.Name = strconv.Itoa(a.count)
	}
	key := f.masker.Mask(a.test.Label() + " / " + request.Name)
	if a.checked == nil {
		a.checked = map[string]bool{}
	}
	a.checked[key] = true
	stored, ok := document.Snapshots[key]
	if ok && !request.Update {
		// A value may have been stored as it is, before it counted as a secret.
		if plain := canonical(stored); !bytes.Contains(plain, []byte(opening)) && bytes.Equal(plain, canonical(request.Value)) {
			return stored, stored, nil
		}
		if slices.Contains(document.Format1, key) {
			return f.masker.MaskJSON(stored), f.masker.MaskJSON(request.Value), nil
		}
	}
	hidden = a.hide(request.Value, request.Parallel)
	if request.Update {
		for _, earlier := range [][]update{f.accepted[a.slot.Test], a.updates} {
			if i := slices.IndexFunc(earlier, func(u update) bool { return u.edit == nil && u.key == key }); i >= 0 {
				return earlier[i].value, hidden, nil
			}
		}
		a.updates = append(a.updates, update{key: key, value: hidden})
		return hidden, hidden, nil
	}
	if !ok {
		return nil, nil, result.Failf(result.KindAssertion, "%s has no snapshot %q", f.path, key).
			WithHint("run with --update-snapshots to store it, then read it and commit it")
	}
	return stored, hidden, nil
}

// Unchecked returns an error that names the test's stored snapshots which the attempt did not ask for, or nil.
func (a *Attempt) Unchecked() error {
	f := a.file
	document, err := f.load()
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	prefix := f.masker.Mask(a.test.Label() + " / ")
	var names []string
	for key := range document.Snapshots {
		if name, own := strings.CutPrefix(key, prefix); own && !a.checked[key] {
			names = append(names, strconv.Quote(name))
		}
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	return fmt.Errorf("the test took fewer snapshots than %s has of it, so an item may be gone; if that is right, delete from that file: %s", f.path, strings.Join(names, ", "))
}

// Stage keeps an edit of another stored file, such as a contract, to be made if the test passes.
// It replaces the attempt's earlier edit of that path and key.
func (a *Attempt) Stage(path, key string, edit Edit) error {
	if err := a.file.gate.Permit(host.WriteFile, path); err != nil {
		return err
	}
	a.file.mu.Lock()
	defer a.file.mu.Unlock()
	staged := update{key: key, path: path, edit: edit}
	if i := slices.IndexFunc(a.updates, func(u update) bool { return u.path == path && u.key == key }); i >= 0 {
		a.updates[i] = staged
	} else {
		a.updates = append(a.updates, staged)
	}
	return nil
}

// Mark returns a function that forgets the snapshots and secrets met since the call, so that each
// try of one check meets the same stored value, and only the last try is stored.
func (a *Attempt) Mark() (rewind func()) {
	a.file.mu.Lock()
	defer a.file.mu.Unlock()
	count, unnamed, updates, rewindSecrets := a.count, len(a.unnamed), len(a.updates), a.secrets.mark()
	return func() {
		a.file.mu.Lock()
		defer a.file.mu.Unlock()
		a.count, a.unnamed, a.updates = count, a.unnamed[:unnamed], a.updates[:updates]
		rewindSecrets()
	}
}

// End hands the attempt's updates to the file if it passed.
func (a *Attempt) End(status result.Status) {
	f := a.file
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case len(a.updates) == 0:
	case status == result.Passed:
		f.accepted[a.slot.Test] = append(f.accepted[a.slot.Test], a.updates...)
	default:
		f.dropped[a.slot.Test] = a.test.Label()
	}
}
