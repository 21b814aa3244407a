package ui

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/text/merge"
	"mcpe2e/engine/text/textfile"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
)

// editConflict is a place in a file that the user and someone else both changed.
type editConflict struct {
	merge.Conflict
	// Name is that of the field which settles it. It depends on the texts, so a choice does not outlive another change.
	Name string
}

// errUnchanged ends a save that would make a version like the last.
var errUnchanged = errors.New("nothing has changed")

// saveFile saves the editor's text, merged with whatever others have saved since it was opened.
func saveFile(v *visit) error {
	v.Actor.Seen = nil // the form's own version says what to merge with
	_, opened, err := v.storedFile()
	if err != nil {
		return err
	}
	path, done := v.Form.Line("path"), "Saved as a new version."
	err = v.amend(v.name(), cmp.Or(v.Form.Line("message"), view.Brief("Edit "+path, longestMessage)), func(in *app.SuiteInput) error {
		now, exists := find(in.Files, v.file())
		text := v.Form.Text("text")
		if !bytes.Equal(now.Content(), opened.Content()) {
			if text, err = v.mergeInto(now, exists, opened, in.Base); err != nil {
				return err
			}
			done = fmt.Sprintf("Saved as a new version, merged with the changes up to version %d.", in.Base)
		}
		content, err := textfile.Rewrite(now.Content(), text)
		if err != nil {
			content = []byte(text) // the user chose to replace a file that is not text
		}
		if exists && path == now.Path && bytes.Equal(content, now.Content()) {
			return errUnchanged
		}
		in.Files = without(in.Files, v.file())
		if _, taken := find(in.Files, path); taken {
			return fault.BadField("path", "the suite has a file of this name already")
		}
		in.Files = append(in.Files, app.FileOf(path, content))
		return nil
	})
	if errors.Is(err, errUnchanged) {
		err, done = nil, "The latest version has this text already, so no new one was saved."
	}
	return v.done(err, link("/suites/"+v.name()+"/file", "file", path), done)
}

// mergeInto returns the text of the file as it is now, in the given version, with the user's changes since it was opened.
// It fails while the form has not settled every conflict, and then lists them all in v.Conflicts.
func (v *visit) mergeInto(now app.File, exists bool, opened app.File, version int) (string, error) {
	base, baseErr := textfile.Decode(opened.Content())
	theirs, theirsErr := textfile.Decode(now.Content())
	if !exists || baseErr != nil || theirsErr != nil {
		v.Form.SetCount("version", version)
		if !exists {
			return "", fault.Conflict.Errorf("this file was removed or renamed after you opened it, and version %d lacks it; save again to add it with your text", version)
		}
		return "", fault.Conflict.Errorf("version %d has this file in an encoding that cannot be merged; save again to put your text in its place", version)
	}
	open := 0
	merged := merge.Texts(string(textfile.WithLF(base)), v.Form.Text("text"), string(textfile.WithLF(theirs)), func(place merge.Conflict) string {
		name := fmt.Sprintf("keep-%.8x", sha256.Sum256(fmt.Appendf(nil, "%#v", place)))
		v.Conflicts = append(v.Conflicts, editConflict{place, name})
		switch v.Form.Get(name) {
		case "mine":
			return place.Mine
		case "theirs":
			return place.Theirs
		case "both":
			if place.Theirs != "" && !strings.HasSuffix(place.Theirs, "\n") {
				place.Theirs += "\n"
			}
			return place.Theirs + place.Mine
		}
		open++
		return ""
	})
	if open > 0 {
		return "", fault.Conflict.Errorf("nothing was saved: version %d changed the same lines as you, in %s. Choose what to keep there; all other changes will be merged", version, view.Plural(open, "place"))
	}
	return merged, nil
}
