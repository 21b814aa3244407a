// Package textfile turns the bytes of a user's file into UTF-8.
package textfile

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NotTextError says where a file stops being text. The caller knows the file and the failure's kind.
type NotTextError struct {
	// Line counts from 1.
	Line int
}

func (e *NotTextError) Error() string {
	return fmt.Sprintf("line %d is not UTF-8 text", e.Line)
}

// Decode gives raw as UTF-8 with no byte order mark. raw is UTF-8, or UTF-16 with a mark;
// anything else, a NUL included, is a *NotTextError.
func Decode(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), raw)
	if valid, _, hasNUL := bytes.Cut(text, []byte{0}); hasNUL || err != nil {
		return nil, &NotTextError{Line: LineAt(valid, len(valid))}
	}
	return text, nil
}

// LineAt gives the line, from 1, of a byte offset in text. Lines end in LF, CRLF or CR.
func LineAt(text []byte, offset int) int {
	before := text[:min(offset, len(text))]
	return 1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
}

// WithLF gives a copy of text in which every line ends in LF.
func WithLF(text []byte) []byte {
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}
