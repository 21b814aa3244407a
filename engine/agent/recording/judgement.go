package recording

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"

	"mcpe2e/engine/agent/judge"
	"mcpe2e/engine/result"
)

// Question is what a judge is asked.
type Question struct {
	Identity
	Votes  int
	Rubric judge.Rubric
	Trace  judge.Trace
}

type judgeSetup struct {
	Identity
	Votes int `json:"votes"`
	// Instructions is a checksum of the judge's, which change with mcpe2e.
	Instructions string   `json:"instructions"`
	Expected     []string `json:"expected"`
}

func (q Question) setup() judgeSetup {
	sum := sha256.Sum256([]byte(judge.Rubric{}.System()))
	setup := judgeSetup{Identity: q.Identity, Votes: q.Votes, Instructions: fmt.Sprintf("%x", sum[:4])}
	for _, criterion := range q.Rubric.Criteria {
		setup.Expected = append(setup.Expected, criterion.Text)
	}
	return setup
}

type judgement struct {
	judgeSetup
	Trace judge.Trace `json:"trace"`
	judge.Decision

	played bool
}

// RecordDecision adds a judge's decision to the tape.
func (t *Tape) RecordDecision(question Question, decision judge.Decision) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Judgements = append(t.Judgements, &judgement{judgeSetup: question.setup(), Trace: question.Trace, Decision: decision})
}

// ReplayDecision gives the decision that was made on the same criteria and trace, and the model that made it.
func (t *Tape) ReplayDecision(question Question) (decision judge.Decision, model string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var first *result.Failure
	for _, recorded := range t.Judgements {
		if recorded.played || len(recorded.Criteria) != len(recorded.Expected) {
			continue
		}
		if failure := t.compareQuestion(recorded, question); failure != nil {
			first = cmp.Or(first, failure)
			continue
		}
		recorded.played, decision = true, recorded.Decision
		for i, criterion := range question.Rubric.Criteria {
			decision.Criteria[i].Text, decision.Criteria[i].Important = criterion.Text, criterion.Important
		}
		return decision, recorded.Model, nil
	}
	return decision, "", cmp.Or(first, result.Failf(result.KindConfig, "the recording is stale: it lacks this judgement").WithHint(recordHint))
}

func (t *Tape) compareQuestion(recorded *judgement, question Question) *result.Failure {
	var volatile []*regexp.Regexp
	for _, player := range t.players {
		volatile = append(volatile, player.volatile...)
	}
	bound := t.newBindings(volatile)
	// A value that a pattern finds only in a result also stands, rebound, in calls and answers.
	same := func(was, is string) bool {
		return bound.match(was, is) || slices.ContainsFunc(t.players, func(p *Player) bool { return p.bindings.rebind(was) == is })
	}
	if question.Model == "" {
		question.Identity = recorded.Identity
	}
	if was, is := t.canonical(recorded.judgeSetup), t.canonical(question.setup()); !same(was, is) {
		return stale("the judge, or what it expects,", was, is)
	}
	if !slices.EqualFunc(recorded.Trace, question.Trace, func(was, is judge.Entry) bool { return was.Kind == is.Kind && same(was.Text, is.Text) }) {
		return drift("what the judge reads", t.canonical(recorded.Trace), t.canonical(question.Trace))
	}
	return nil
}
