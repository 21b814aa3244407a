// Package report renders a run: on the console, and as JSON, JUnit, Markdown, HTML and CSV.
// It expects secrets to be masked already, and treats all other text as hostile.
package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"

	"mcpe2e/engine/result"
)

// JSON writes the run document, indented. It holds one encoded test in memory at a time.
func JSON(w io.Writer, run *result.Run) error {
	out := bufio.NewWriter(w) // It keeps its first error for Flush.
	var piece bytes.Buffer
	encoder := json.NewEncoder(&piece)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")

	// The outer field hides the run's own, and puts an empty list last.
	err := encoder.Encode(struct {
		*result.Run
		Tests [0]struct{} `json:"tests"`
	}{Run: run})
	if err != nil {
		return err
	}
	const ending = "]\n}\n"
	_, _ = out.Write(bytes.TrimSuffix(piece.Bytes(), []byte(ending)))

	encoder.SetIndent("    ", "  ")
	for i, test := range run.Tests {
		piece.Reset()
		piece.WriteString("\n    ")
		if err := encoder.Encode(test); err != nil {
			return err
		}
		piece.Truncate(piece.Len() - len("\n"))
		if i < len(run.Tests)-1 {
			piece.WriteString(",")
		} else {
			piece.WriteString("\n  ")
		}
		_, _ = piece.WriteTo(out)
	}
	_, _ = out.WriteString(ending)
	return out.Flush()
}
