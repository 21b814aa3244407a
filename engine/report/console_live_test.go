package report

import (
	"fmt"
	"strings"
	"testing"

	"mcpe2e/engine/result"
)

func TestLiveProgressShowsEachRunningScenario(t *testing.T) {
	p := progress{loads: map[loadKey]*runningLoad{}}
	for i, load := range []result.LoadProgress{{Name: "early"}, {Name: "steady"}, {Name: "early", Last: true}, {Name: "rush"}} {
		load.Concurrent = true
		p.observe(result.Event{Type: result.LoadProgressed, Slot: &result.Slot{}, AtMs: float64(i), Progress: &load})
	}
	shown := fmt.Sprint(p.lines(0))
	if !strings.Contains(shown, "steady") || !strings.Contains(shown, "rush") || strings.Contains(shown, "early") {
		t.Errorf("got %s, want the two scenarios that are running", shown)
	}
}
