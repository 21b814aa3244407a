// Package view words a result for people: numbers, verdicts, failures and tables, in a form
// that every report draws in its own way. Text that it returns has been through Printable.
package view

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpe2e/engine/result"
)

// Tone is the meaning that a report gives a colour. Its value is also a CSS class.
type Tone string

// The tones.
const (
	Plain  Tone = ""
	Good   Tone = "good"
	Bad    Tone = "bad"
	Warn   Tone = "warn"
	Muted  Tone = "muted"
	Strong Tone = "strong"
)

// Span is text of one tone, with no line break.
type Span struct {
	Text string
	Tone Tone
}

// Line is one line of spans.
type Line []Span

// Text joins lines without their tones. Each ends in a line break.
func Text(lines []Line) string {
	var text strings.Builder
	for _, line := range lines {
		for _, span := range line {
			text.WriteString(span.Text)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// Printable spells out whatever would act on a terminal, reorder or hide text, or break XML:
// control and format characters, and bytes that are not UTF-8. It keeps line feeds and tabs.
func Printable(text string) string {
	var out strings.Builder
	copied := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 || isHidden(r) {
			quoted := strconv.QuoteToASCII(text[at : at+size])
			out.WriteString(text[copied:at])
			out.WriteString(quoted[1 : len(quoted)-1])
			copied = at + size
		}
		at += size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func isHidden(r rune) bool {
	switch r {
	case '\n', '\t', '\u200c', '\u200d': // Emoji and several scripts are spelt with the joiners.
		return false
	case '\u2028', '\u2029', '\ufffe', '\uffff':
		return true
	}
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

var lineBreaks = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// OneLine is Printable for names: it spells out line feeds and tabs too.
func OneLine(text string) string {
	return lineBreaks.Replace(Printable(text))
}

// Brief is OneLine, cut to about limit bytes.
func Brief(text string, limit int) string {
	return OneLine(result.Shorten(text, limit))
}

// Gutter sets foreign text behind a bar, where no line of it can pass for a line of the report
// or for a command to a CI runner. It keeps the last limit lines.
func Gutter(label string, texts []string, limit int) []Line {
	var all []string
	for _, text := range texts {
		all = append(all, splitLines(text)...)
	}
	if extra := len(all) - limit; extra > 0 {
		all = append([]string{fmt.Sprintf("(%s left out)", Plural(extra, "earlier line"))}, all[extra:]...)
	}
	lines := make([]Line, len(all))
	for i, text := range all {
		lines[i] = Line{{label + " | ", Muted}, {text, Plain}}
		label = strings.Repeat(" ", len(label))
	}
	return lines
}

// FieldBytes is the most that a report shows of one message, value or reply.
const FieldBytes = 4000

// Field is Printable, cut to FieldBytes.
func Field(text string) string {
	return Printable(result.Shorten(text, FieldBytes))
}

func splitLines(text string) []string {
	return strings.Split(strings.TrimSuffix(Field(text), "\n"), "\n")
}
