// Package jsonfile writes the JSON that people read and commit: indented, with <, > and & left as they are.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"io"
)

// Write writes value and a final newline.
func Write[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Encode returns what Write would write.
func Encode[T any](value T) ([]byte, error) {
	var content bytes.Buffer
	err := Write(&content, value)
	return content.Bytes(), err
}
