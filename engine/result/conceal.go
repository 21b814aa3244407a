package result

import "strings"

// Conceal is Mask with a stand-in of the caller's choice for each secret, given as the text spells it.
func (m *Masker) Conceal(text string, standIn func(secret string) string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.conceal(text, standIn)
}

func (m *Masker) conceal(text string, standIn func(secret string) string) string {
	text = m.guard.hide(text)
	found := m.find(text)
	if len(found) == 0 {
		return text
	}
	var out strings.Builder
	end := 0
	for _, s := range found {
		out.WriteString(text[end:s.start])
		out.WriteString(standIn(text[s.start:s.end]))
		end = s.end
	}
	out.WriteString(text[end:])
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
	end := 0
	for _, s := range m.find(text) {
		parts = append(parts, Part{Text: text[end:s.start]}, Part{Text: text[s.start:s.end], Secret: s.secret})
		end = s.end
	}
	return append(parts, Part{Text: text[end:]})
}
