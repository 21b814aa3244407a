package proc

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/result"
)

const (
	tailLines = 20
	// keptLines is how far back the start of a stack trace is looked for, and causeLines is how much of that start is shown.
	keptLines     = 200
	causeLines    = 8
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

// lines returns the last tailLines lines. If a stack trace starts before those, its start replaces the first of them.
func (t *tail) lines() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := appendLine(slices.Clone(t.finished), t.current)
	start := max(0, len(lines)-tailLines)
	for i, line := range slices.Backward(lines) {
		if !startsTrace(line) {
			continue
		}
		if i < start {
			return slices.Concat(lines[i:i+causeLines], []string{"..."}, lines[start+causeLines+1:])
		}
		break
	}
	return lines[start:]
}

// startsTrace reports whether a line begins a crash report of Go, Java or .NET. These print the cause
// and the server's own code first, so the end of a long trace shows neither.
func startsTrace(line string) bool {
	return slices.ContainsFunc([]string{"panic: ", "fatal error: ", "Exception in thread ", "Unhandled exception"},
		func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}

func appendLine(lines []string, line []byte) []string {
	if line = bytes.TrimRight(line, " \t\r\n"); len(line) == 0 {
		return lines
	}
	lines = append(lines, strings.ToValidUTF8(result.Shorten(line, tailLineBytes), "\uFFFD"))
	return lines[max(0, len(lines)-keptLines):]
}
