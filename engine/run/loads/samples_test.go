package loads

import (
	"strings"
	"testing"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
)

type queue struct {
	strings.Builder
	pending int
}

func (q *queue) Pending() int { return q.pending }

func TestSamplesAreLeftOutWhileTheQueueIsFull(t *testing.T) {
	var out queue
	writer := NewSampleWriter(&out, new(result.Masker))
	for tool, pending := range map[string]int{"kept": load.MostUnwritten, "dropped": load.MostUnwritten + 1} {
		out.pending = pending
		taken := writer.write("test", "load", []result.LoadCall{{Tool: tool}})
		if written := strings.Contains(out.String(), tool); taken != (tool == "kept") || written != taken {
			t.Errorf("with %d bytes waiting: taken %v, written %v", pending, taken, written)
		}
	}
}
