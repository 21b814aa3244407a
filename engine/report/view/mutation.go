package view

import (
	"fmt"
	"slices"
	"strings"

	"mcpe2e/engine/result"
)

// Mutation is what a run with --mutate found.
type Mutation struct {
	// Score is a sentence.
	Score     string
	Survivors []Survivor
	// More counts the survivors that were left out.
	More  int
	Notes []Span
}

// Survivor is a field with changes that no test caught.
type Survivor struct{ Sentence, Where, Check string }

// MutationOf returns nil for a run without --mutate. It keeps at most limit entries of each list.
func MutationOf(run *result.Run, limit int) *Mutation {
	m := run.Mutation
	if m == nil {
		return nil
	}
	survivors := survivorsOf(m.Changes)
	shown := &Mutation{Score: "mutation score: " + m.Sentence(), Survivors: survivors[:min(len(survivors), limit)], More: max(len(survivors)-limit, 0)}
	note := func(title string, tone Tone, names []string) {
		if len(names) == 0 {
			return
		}
		text := title + ": " + strings.Join(names[:min(len(names), limit)], ", ")
		if len(names) > limit {
			text += fmt.Sprintf(" and %d more", len(names)-limit)
		}
		shown.Notes = append(shown.Notes, Span{Brief(text, 2000), tone})
	}
	note("no check caught any change in", Warn, m.CatchNothing)
	var reasons []string
	byReason := map[string][]string{}
	for _, test := range m.NotMeasured {
		if byReason[test.Reason] == nil {
			reasons = append(reasons, test.Reason)
		}
		byReason[test.Reason] = append(byReason[test.Reason], test.ID)
	}
	for _, reason := range reasons[:min(len(reasons), limit)] {
		note("not measured ("+reason+")", Warn, byReason[reason])
	}
	note("only a sample of the changes was tried in", Plain, m.Sampled)
	note("left out as ids, times or ignored fields", Plain, m.LeftOut)
	return shown
}

// survivorsOf takes changes that are sorted by server and field.
func survivorsOf(changes []result.AnswerChange) (survivors []Survivor) {
	severalServers := len(changes) > 0 && changes[0].Server != changes[len(changes)-1].Server
	changes = slices.DeleteFunc(slices.Clone(changes), func(c result.AnswerChange) bool { return c.Outcome == result.ChangeCaught })
	for len(changes) > 0 {
		first, diverged := changes[0], false
		var kinds []string
		for ; len(changes) > 0 && changes[0].Server == first.Server && changes[0].Field == first.Field; changes = changes[1:] {
			kinds, diverged = append(kinds, changes[0].Kind), diverged || changes[0].Outcome == result.ChangeDiverged
		}
		field := Brief(first.Field, 200)
		if severalServers {
			field += " of " + Brief(first.Server, 60)
		}
		sentence := "no test notices if " + field + " is " + strings.Replace(strings.Join(kinds, " or "), "too high or too low", "wrong", 1)
		if diverged {
			sentence += " (it changes a later request, which is not a check)"
		}
		survivors = append(survivors, Survivor{OneLine(sentence), fmt.Sprintf("%s:%d", Brief(first.Position.File, 300), first.Position.Line), Brief(first.Check, 400)})
	}
	return survivors
}
