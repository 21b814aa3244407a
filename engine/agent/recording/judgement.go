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

// inFormat1 returns the question as format 1 recorded it, with the checksum of the judge's instructions of that time.
// The judge saw no tools, and only the start of a long text.
func (q Question) inFormat1() (_ Question, instructions string) {
	q.Trace = slices.DeleteFunc(slices.Clone(q.Trace), func(entry judge.Entry) bool { return entry.Kind == judge.KindTools })
	for i, entry := range q.Trace {
		q.Trace[i].Text = result.Shorten(entry.Text, 64<<10)
	}
	return q, "4e0f5962"
}

func presentInstructions() string {
	sum := sha256.Sum256([]byte(judge.Rubric{}.System()))
	return fmt.Sprintf("%x", sum[:4])
}

func (q Question) setup(instructions string) judgeSetup {
	setup := judgeSetup{Identity: q.Identity, Votes: q.Votes, Instructions: instructions}
	for _, criterion := range q.Rubric.Criteria {
		setup.Expected = append(setup.Expected, criterion.Text)
	}
	return setup
}

type judgement struct {
	judgeSetup
	// Trace is whole, even where the judge read only parts: which parts depends on values that are new on every run.
	Trace judge.Trace `json:"trace"`
	judge.Decision

	played bool
}

// RecordDecision adds a judge's decision to the tape.
func (t *Tape) RecordDecision(question Question, decision judge.Decision) {
	t.mu.Lock()
	defer t.mu.Unlock()
	decision.Usage = free(decision.Usage)
	t.Judgements = append(t.Judgements, &judgement{judgeSetup: question.setup(presentInstructions()), Trace: question.Trace, Decision: decision})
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
	return decision, "", cmp.Or(first, result.Failf(result.KindConfig, "the recording is stale: it lacks this judgement").WithHint(rejudgeHint))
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
	instructions := presentInstructions()
	if t.Format == 1 {
		question, instructions = question.inFormat1()
	}
	if was, is := t.canonical(recorded.judgeSetup), t.canonical(question.setup(instructions)); !same(was, is) {
		return stale("the judge, or what it expects,", was, is).WithHint(rejudgeHint)
	}
	// An output schema is shown to the judge alone, so the conversation has not compared it.
	if len(recorded.Trace) > 0 && len(question.Trace) > 0 {
		if was, is := recorded.Trace[0], question.Trace[0]; was.Kind == judge.KindTools && is.Kind == was.Kind && !same(was.Text, is.Text) {
			return stale("what the judge is told of the tools", was.Text, is.Text).WithHint(rejudgeHint)
		}
	}
	if !slices.EqualFunc(recorded.Trace, question.Trace, func(was, is judge.Entry) bool { return was.Kind == is.Kind && same(was.Text, is.Text) }) {
		return drift("what the judge reads", t.canonical(recorded.Trace), t.canonical(question.Trace))
	}
	return nil
}
