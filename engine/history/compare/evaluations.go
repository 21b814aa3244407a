package compare

import (
	"cmp"
	"math"
	"slices"

	"mcpe2e/engine/result"
)

// leastScoreChange keeps the noise of a continuous score out of a comparison.
const leastScoreChange = 0.05

// compareEvaluations lists the evaluations that changed, each over all the cases and trials of its test. None is a
// regression: a required one already decides its test, and an optional one is meant not to.
func (c *comparer) compareEvaluations(pairs []pair) {
	type key struct{ test, model, name string }
	var order []*result.EvaluationChange
	changes := map[key]*result.EvaluationChange{}
	for _, p := range pairs {
		if !p.ranInBoth() {
			continue
		}
		test := p.after.ID
		if p.after.Case != nil {
			test = p.after.File + "::" + p.after.Name
		}
		for _, name := range evaluationNames(p.before, p.after) {
			at := key{test, p.after.Model, name}
			if changes[at] == nil {
				changes[at] = &result.EvaluationChange{Test: test, Model: p.after.Model, Name: name}
				order = append(order, changes[at])
			}
			changes[at].Old.AddNamed(p.before, name)
			changes[at].New.AddNamed(p.after, name)
		}
	}
	for _, change := range order {
		was, is := change.Old, change.New
		// One that either run lacks altogether was added, removed or renamed.
		if was.Scored() > 0 && is.Scored() > 0 && (was.Passed*is.Scored() != is.Passed*was.Scored() || math.Abs(was.MeanScore-is.MeanScore) >= leastScoreChange) {
			c.Evaluations = append(c.Evaluations, *change)
		}
	}
	slices.SortStableFunc(c.Evaluations, func(a, b result.EvaluationChange) int { return cmp.Compare(a.Gain(), b.Gain()) })
}

// evaluationNames returns the distinct names of some tests' evaluations, sorted.
func evaluationNames(tests ...*result.Test) (names []string) {
	for _, test := range tests {
		for _, outcome := range test.Outcomes() {
			for _, evaluation := range outcome.Evaluations {
				names = append(names, evaluation.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
