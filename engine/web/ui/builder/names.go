package builder

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"mcpe2e/engine/script/emit"
	"mcpe2e/engine/text/lazy"
)

var (
	// titleWord includes marks, which are the vowels and tones of Thai and Hindi, and the digits of every script.
	titleWord = lazy.Regexp(`[\pL\p{Nd}][\pL\pM\p{Nd}]*`)
	// notInIdentifier matches what Starlark refuses in a function's name.
	notInIdentifier = lazy.Regexp(`[^\pL0-9_]`)
)

// nameOf returns a title as the name of a file and a test: its words in lower case, joined by underscores.
func nameOf(title string) string {
	return strings.Join(titleWord().FindAllString(norm.NFC.String(strings.ToLower(title)), -1), "_")
}

// register writes the call of test with these arguments, and with the test's name if its function cannot have that.
// With neither, no call is needed.
func (w *writer) register(arguments ...string) {
	if w.name != w.function {
		arguments = append(arguments, "name = "+emit.String(w.name))
	}
	if len(arguments) == 0 {
		return
	}
	if !strings.HasSuffix(w.out.String(), "\n\n") {
		w.printf("\n")
	}
	w.printf("test(%s, %s)\n", w.function, strings.Join(arguments, ", "))
}
