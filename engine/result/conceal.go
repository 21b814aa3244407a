package result

import "strings"

// Conceal is Mask with a stand-in of the caller's choice for each secret, given as the text spells it.
func (m *Masker) Conceal(text string, standIn func(secret string) string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var out strings.Builder
	for _, part := range m.split(m.guard.hide(text)) {
		if part.Secret != "" {
			part.Text = standIn(part.Text)
		}
		out.WriteString(part.Text)
	}
	return out.String()
}

// Part is a piece of a text. Secret is the value that it spells, as Add received it, or "" for ordinary text.
type Part struct{ Text, Secret string }

// Split cuts text into the secrets that Mask would hide and the text between them.
func (m *Masker) Split(text string) (parts []Part) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.guard == nil {
		return m.split(text)
	}
	for _, part := range m.guard.whole.split(text) {
		if part.Secret == "" {
			parts = append(parts, m.split(m.guard.hide(part.Text))...)
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

func (m *Masker) split(text string) (parts []Part) {
	for at := 0; at < len(text); at++ {
		length, secret := m.secretAt(text[at:])
		if length == 0 {
			continue
		}
		// Secrets that overlap count as one.
		end := at + length
		for i := at + 1; i < end; i++ {
			length, _ = m.secretAt(text[i:])
			end = max(end, i+length)
		}
		parts = append(parts, Part{Text: text[:at]}, Part{Text: text[at:end], Secret: secret})
		text, at = text[end:], -1
	}
	return append(parts, Part{Text: text})
}
