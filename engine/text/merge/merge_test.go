package merge

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func marked(c Conflict) string { return "<" + c.Mine + "|" + c.Theirs + ">" }

func TestTexts(t *testing.T) {
	// Each letter and its space stand for a line.
	for _, c := range []struct{ base, mine, theirs, want string }{
		{"a b c d ", "A b c d ", "a b c D ", "A b c D "},
		{"a b c ", "A b c ", "a B c ", "A B c "},
		{"a b c ", "a B c ", "a B c ", "a B c "},
		{"a b c d ", "b c d ", "a b c d e ", "b c d e "},
		{"a b c ", "a X c ", "a Y c ", "a <X |Y >c "},
		{"a b c ", "a c ", "a Y c ", "a <|Y >c "},
		{"a ", "a X ", "a Y ", "a <X |Y >"},
		{"a b c d ", "a d ", "a b X c d ", "a <|b X c >d "},
		{"a b c ", "a b X c ", "a c ", "a <b X |>c "},
		{"a b c ", "a X b c ", "a c ", "a <X b |>c "},
		{"a b c d e ", "X b c d E ", "Y b C d e ", "<X |Y >b C d E "},
		{"a b", "A b", "a b c", "A b c"},
		{"", "X ", "Y ", "<X |Y >"},
	} {
		lines := strings.NewReplacer(" ", "\n").Replace
		if got := Texts(lines(c.base), lines(c.mine), lines(c.theirs), marked); got != lines(c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestTextsLosesNoNewLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.StringMatching(`([abc]\n){0,8}`).Draw(t, "base")
		mine, theirs := rapid.StringMatching(`([abcM]\n){0,8}`).Draw(t, "mine"), rapid.StringMatching(`([abcT]\n){0,8}`).Draw(t, "theirs")
		got := Texts(base, mine, theirs, marked)
		if strings.Count(got, "M") != strings.Count(mine, "M") || strings.Count(got, "T") != strings.Count(theirs, "T") {
			t.Errorf("got %q", got)
		}
		if Texts(base, mine, base, marked) != mine || Texts(base, base, theirs, marked) != theirs || Texts(base, mine, mine, marked) != mine {
			t.Error("a change by one side alone, or the same by both, was not taken whole")
		}
	})
}
