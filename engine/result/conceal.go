package result

import "strings"

// Conceal is Mask with a stand-in of the caller's choice for each secret, given as the text spells it.
func (m *Masker) Conceal(text string, standIn func(secret string) string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	text = m.guard.hide(text)
	var out strings.Builder
	for len(text) > 0 {
		length := m.secretAt(text)
		if length == 0 {
			out.WriteByte(text[0])
			text = text[1:]
			continue
		}
		// Secrets that overlap count as one.
		for i := 1; i < length; i++ {
			length = max(length, i+m.secretAt(text[i:]))
		}
		out.WriteString(standIn(text[:length]))
		text = text[length:]
	}
	return out.String()
}
