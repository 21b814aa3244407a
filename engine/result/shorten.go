package result

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// The most bytes of a message, and of a value, that a report keeps.
const (
	LongestMessage = 8 << 10
	LongestValue   = 4 << 10
)

// cutMark opens the note that Shorten leaves. Masker looks for it.
const cutMark = "…(+"

// IsShortened reports whether Shorten cut some part of a text.
func IsShortened(text string) bool { return strings.Contains(text, cutMark) }

// Shorten keeps at most limit bytes of text and notes how many it cut. It is the only safe way
// to cut text that may hold a secret: Masker hides the start of a secret that ends at its mark.
func Shorten[T string | []byte](text T, limit int) string {
	if len(text) <= limit {
		return string(text)
	}
	for back := 0; limit > 0 && back < utf8.UTFMax && !utf8.RuneStart(text[limit]); back++ {
		limit--
	}
	return string(text[:limit]) + cutMark + strconv.Itoa(len(text)-limit) + " bytes)"
}
