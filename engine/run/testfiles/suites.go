package testfiles

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/textfile"
	"mcpe2e/engine/text/yamlfile"
)

var (
	suiteName = lazy.Regexp(`(?i)^[^.].*_test\.(ya?ml|jsonc?)$`)
	casesKey  = lazy.Regexp(`(?i)^test[-_ ]?cases$`)
	// spellsCases finds the key in a file that does not parse.
	spellsCases = lazy.Regexp(`(?i)test[-_ ]?cases["']?\s*:`)
)

// MayHoldTests reports whether a file's name is that of a script or of a suite. Only a suite's content shows that it is one.
func MayHoldTests(name string) bool { return IsTestFile(name) || suiteName().MatchString(name) }

// isSuite reports whether a search takes a file as a suite: it is named as one, and has "test_cases" at its top.
// One that cannot be read, or that has the key and does not parse, is taken too, so that the run reports the mistake.
func isSuite(file string) bool {
	// A script's snapshots are named after it, and keyed by the names of its tests.
	if !suiteName().MatchString(filepath.Base(file)) || filepath.Base(filepath.Dir(file)) == "__snapshots__" {
		return false
	}
	raw, err := os.ReadFile(file)
	if err != nil {
		return true
	}
	if text, err := textfile.Decode(raw); err == nil {
		raw = text
	}
	if !spellsCases().Match(raw) {
		return false
	}
	converted, err := yamlfile.AsJSON(file, raw)
	const mostBrackets = 200_000 // the parser of JSON with comments is recursive
	if bytes.Count(converted, []byte("["))+bytes.Count(converted, []byte("{")) > mostBrackets {
		return true
	}
	if err == nil {
		converted, err = hujson.Standardize(append(converted, '\n'))
	}
	found := err != nil
	for key := range gjson.ParseBytes(converted).ForEach {
		found = found || casesKey().MatchString(key.Str)
	}
	return found
}
