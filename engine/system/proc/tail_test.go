package proc

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestTailKeepsTheCauseOfALongStackTrace(t *testing.T) {
	for frames, wantCause := range map[int]bool{3: true, tailLines - 1: true, tailLines: true, 100: true, keptLines: false} {
		var stderr tail
		_, _ = fmt.Fprint(&stderr, "panic: earlier\n"+strings.Repeat("log\n", 30)+"panic: no\n"+strings.Repeat("frame\n", frames-1)+"last frame\n")
		lines := stderr.lines()
		if len(lines) != tailLines || lines[tailLines-1] != "last frame" || slices.Contains(lines, "panic: no") != wantCause || slices.Contains(lines, "panic: earlier") {
			t.Errorf("with %d frames: %q", frames, lines)
		}
	}
}
