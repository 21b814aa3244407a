package result

import (
	"cmp"
	"fmt"
	"slices"
)

// Mutation says which wrong answers the tests of a run would notice.
type Mutation struct {
	// Score is the share of Changes that were caught, from 0 to 1. It is nil where there are none.
	Score  *float64 `json:"score"`
	Caught int      `json:"caught"`
	// Tests counts those that were measured, and Replays their executions with a changed answer.
	Tests   int            `json:"tests"`
	Replays int            `json:"replays"`
	Changes []AnswerChange `json:"changes"`
	// CatchNothing and Sampled hold the ids of the tests whose checks caught no change, and of those that had too many to try them all.
	CatchNothing []string         `json:"catch_nothing,omitempty"`
	Sampled      []string         `json:"sampled,omitempty"`
	NotMeasured  []UnmeasuredTest `json:"not_measured,omitempty"`
	// LeftOut names the fields that look like ids or times, and those that the user had ignored.
	LeftOut []string `json:"left_out,omitempty"`
}

// ChangeOutcome says what the tests made of a change.
type ChangeOutcome string

// The outcomes. A change diverged if it made a test ask for something that had not been recorded.
const (
	ChangeCaught   ChangeOutcome = "caught"
	ChangeDiverged ChangeOutcome = "diverged"
	ChangeMissed   ChangeOutcome = "missed"
)

// AnswerChange is one kind of change to one field, in every answer that had the field.
type AnswerChange struct {
	Server string `json:"server"`
	// Field starts with the tool, as in "search.items[*].price". Kind follows "is", as "too high" does.
	Field   string        `json:"field"`
	Kind    string        `json:"kind"`
	Outcome ChangeOutcome `json:"outcome"`
	// Position is that of a call that got the field, and Check is Starlark that would catch the change. A caught change has neither.
	Position Position `json:"position,omitzero"`
	Check    string   `json:"check,omitempty"`
}

// UnmeasuredTest is a test that could not be replayed.
type UnmeasuredTest struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// JoinMutations joins the measurements of tests or shards. A change is caught if any of them caught it.
// It returns nil if all are nil.
func JoinMutations(parts []*Mutation) *Mutation {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part *Mutation) bool { return part == nil })
	if len(parts) == 0 {
		return nil
	}
	m, index := &Mutation{Changes: []AnswerChange{}}, map[[3]string]int{}
	for _, part := range parts {
		m.Tests, m.Replays = m.Tests+part.Tests, m.Replays+part.Replays
		m.CatchNothing, m.Sampled = append(m.CatchNothing, part.CatchNothing...), append(m.Sampled, part.Sampled...)
		m.NotMeasured, m.LeftOut = append(m.NotMeasured, part.NotMeasured...), append(m.LeftOut, part.LeftOut...)
		for _, change := range part.Changes {
			key := [3]string{change.Server, change.Field, change.Kind}
			if at, known := index[key]; !known {
				index[key], m.Changes = len(m.Changes), append(m.Changes, change)
			} else if change.Outcome == ChangeCaught {
				m.Changes[at] = change
			}
		}
	}
	slices.SortStableFunc(m.Changes, func(a, b AnswerChange) int {
		return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Field, b.Field))
	})
	slices.Sort(m.LeftOut)
	m.LeftOut = slices.Compact(m.LeftOut)
	for _, change := range m.Changes {
		if change.Outcome == ChangeCaught {
			m.Caught++
		}
	}
	if len(m.Changes) > 0 {
		m.Score = new(float64(m.Caught) / float64(len(m.Changes)))
	}
	return m
}

// Sentence returns the score with its figures. The percentage is rounded down, so that a miss never reads as a pass.
func (m *Mutation) Sentence() string {
	if m.Score == nil {
		return "nothing was measured"
	}
	sentence := fmt.Sprintf("the tests caught %d of %d changes (%d%%)", m.Caught, len(m.Changes), 100*m.Caught/len(m.Changes))
	if unmeasured := len(m.NotMeasured); unmeasured > 0 {
		sentence += fmt.Sprintf(", with %d of %d tests not measured", unmeasured, unmeasured+m.Tests)
	}
	return sentence
}

// Gate fails a run whose score is below least, or that has no score.
func (m *Mutation) Gate(least float64) *Gate {
	const rounding = 1e-9
	return &Gate{
		Name: "min-mutation-score", Passed: m.Score != nil && *m.Score >= least-rounding, Additional: true,
		Message: fmt.Sprintf("%s; a score of %.4g%% is required", m.Sentence(), 100*least),
	}
}
