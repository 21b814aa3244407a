package run

import (
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/mutation"
	"mcpe2e/engine/run/runner"
)

// Mutation says whether the tests are replayed with wrong answers.
type Mutation struct {
	On bool
	// Ignore names the fields to leave out.
	Ignore []string
	// MinScore, from 0 to 1, fails a run whose tests catch a smaller share of the changes. It implies On.
	MinScore *float64
}

// mutate makes the runner replay its tests, if the Spec asks for that, and puts the score and its gate before the rest of the review.
func (p *Pipeline) mutate(options *runner.Options) {
	if !p.Mutation.On && p.Mutation.MinScore == nil {
		return
	}
	mutator, review := mutation.New(p.Mutation.Ignore), options.Review
	options.Replayer = mutator
	options.Review = func(run *result.Run) []result.Event {
		run.Mutation = mutator.Result(run)
		events := []result.Event{{Type: result.Mutated, Mutation: run.Mutation}}
		if p.Mutation.MinScore != nil && !p.Watched { // Watch mode reruns only some of the scripts.
			gate := run.Mutation.Gate(*p.Mutation.MinScore)
			run.Regate(gate)
			events = append(events, result.Event{Type: result.GateJudged, Gate: gate})
		}
		return append(events, review(run)...)
	}
}
