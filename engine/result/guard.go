package result

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// guard hides secrets so that what is hidden says nothing of them.
type guard struct {
	whole Masker
	// longest is the length of the longest spelling, and letters has every rune of any.
	longest int
	letters map[rune]bool
}

// Guard is Add for secrets that must be kept from someone who chooses texts and further secrets,
// and sees them masked. They could otherwise guess one letter by letter: by whether a guess before
// Shorten's mark is hidden, or whether a secret of their own overlaps it.
func (m *Masker) Guard(secrets ...string) {
	m.Add(secrets...)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, secret := range secrets {
		if !m.secrets[secret] {
			continue // it is blank
		}
		if m.guard == nil {
			m.guard = &guard{whole: Masker{onlyWhole: true}, letters: map[rune]bool{}}
		}
		m.guard.whole.Add(secret)
		for _, spelling := range spellings(secret) {
			m.guard.longest = max(m.guard.longest, len(spelling))
			for _, r := range spelling {
				m.guard.letters[r] = true
			}
		}
	}
}

// hide masks the secrets, and before each cut whatever could be the start of one. A nil guard hides nothing.
func (g *guard) hide(text string) string {
	if g == nil {
		return text
	}
	parts := strings.Split(g.whole.mask(text), cutMark)
	for i, part := range parts[:len(parts)-1] {
		if kept := g.beforeLastWord(part); kept != part && !strings.HasSuffix(part, Masked) {
			parts[i] = kept + Masked
		}
	}
	return strings.Join(parts, cutMark)
}

func (g *guard) beforeLastWord(text string) string {
	for least := max(len(text)-g.longest, 0); len(text) > least; {
		r, size := utf8.DecodeLastRuneInString(text)
		if !g.letters[r] && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			break
		}
		text = text[:len(text)-size]
	}
	return text
}
