package suggest

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Misspelt returns the candidate of which name is almost certainly a misspelling, or "".
// It is much stricter than Nearest, because its answer becomes a warning about a name that may be
// right: "set_user" is no misspelling of "get_user", nor "min_price" of "max_price", nor "line2" of "line1".
func Misspelt(name string, candidates []string) string {
	if len(name) > longestName || slices.Contains(candidates, name) {
		return ""
	}
	for _, resembles := range []func(a, b string) bool{sameWords, isTypo} {
		for _, candidate := range candidates {
			if len(candidate) <= longestName && resembles(name, candidate) {
				return candidate
			}
		}
	}
	return ""
}

// Words splits a name into lower-case words, at punctuation and where the case rises.
func Words(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// sameWords ignores case and separators, and the order of two words.
func sameWords(a, b string) bool {
	x, y := Words(a), Words(b)
	return len(x) > 0 && strings.Join(x, "") == strings.Join(y, "") || len(x) == 2 && len(y) == 2 && x[0] == y[1] && x[1] == y[0]
}

// isTypo allows one letter added, dropped, swapped or changed, and two dropped from the middle of a long name.
func isTypo(a, b string) bool {
	short, long := []rune(Fold(a)), []rune(Fold(b))
	if len(short) > len(long) {
		short, long = long, short
	}
	if len(long) < 4 || len(long)-len(short) > 2 || digits(a) != digits(b) {
		return false
	}
	same := 0
	for same < len(short) && short[same] == long[same] {
		same++
	}
	switch distance := levenshtein.ComputeDistance(string(short), string(long)); {
	case len(short) < len(long) && distance == 1:
		return same > 0 || len(long) >= 6
	case len(short) < len(long):
		return distance == 2 && len(long)-len(short) == 2 && len(long) >= 10 && same > 1 && short[len(short)-1] == long[len(long)-1]
	case distance == 1:
		return same > 0 && len(long) >= 5
	case distance == 2:
		short[same], short[same+1] = short[same+1], short[same]
		return slices.Equal(short, long)
	}
	return false
}

func digits(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}
