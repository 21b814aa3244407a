package prom

import (
	"fmt"
	"testing"

	"mcpe2e/engine/result"
)

func TestAScenarioRunsUntilItsOwnEnd(t *testing.T) {
	e := NewExporter()
	for _, progress := range []result.LoadProgress{
		{Name: "before"}, {Name: "steady", Concurrent: true}, {Name: "early", Concurrent: true, Last: true}, {Name: "rush", Concurrent: true},
	} {
		e.Observe(result.Event{Type: result.LoadProgressed, Progress: &progress})
	}
	var running []string
	for _, l := range e.loads {
		if l.running {
			running = append(running, l.Name)
		}
	}
	if got := fmt.Sprint(running); got != "[steady rush]" {
		t.Errorf("got %s running, want steady and rush", got)
	}
}
