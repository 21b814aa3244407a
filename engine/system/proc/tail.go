package proc

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/result"
)

const (
	tailLines     = 20
	tailLineBytes = 1000
	// keptLineBytes bounds a line that never ends. Only its start is shown, so that is what is kept.
	keptLineBytes = 16 << 10
)

// tail is a writer that keeps the last lines that are not blank.
type tail struct {
	mu       sync.Mutex
	finished []string
	current  []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for piece := range bytes.Lines(data) {
		t.current = append(t.current, piece[:min(len(piece), keptLineBytes-len(t.current))]...)
		if piece[len(piece)-1] == '\n' {
			t.finished, t.current = appendLine(t.finished, t.current), t.current[:0]
		}
	}
	return len(data), nil
}

func (t *tail) lines() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return appendLine(slices.Clone(t.finished), t.current)
}

func appendLine(lines []string, line []byte) []string {
	if line = bytes.TrimRight(line, " \t\r\n"); len(line) == 0 {
		return lines
	}
	lines = append(lines, strings.ToValidUTF8(result.Shorten(line, tailLineBytes), "\uFFFD"))
	return lines[max(0, len(lines)-tailLines):]
}
