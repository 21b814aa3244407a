package fuzz

import (
	"slices"
	"strings"
)

// property is something that must be true of a trial's answers. It names steps by their ids, and it must hold
// whenever a step that it needs is missing or was refused, so that shrinking cannot make up a fault.
type property interface {
	// violation returns how the property is broken, or nil if it holds or the trial cannot tell.
	violation(t *trial) *violation
	// write adds the same check to a script.
	write(w *writer)
}

// violation is a broken property.
type violation struct {
	kind Kind
	tool string
	// problem completes a sentence that starts with the tool's name, and has nothing in it that varies by run.
	problem string
	// cause is the same for violations that one fix would end, even in other tools. It is "" where that cannot be told.
	cause string
	// unproven is set if the violation rests on wording, or may be the server's design.
	unproven bool
	// crashed is set if the server's process failed by itself, which a slow machine cannot explain as it can a hang.
	crashed bool
	// evidence is what the server answered, and stderr what it logged.
	evidence string
	stderr   []string
}

func (b *violation) name() string { return string(b.kind) + "@" + b.tool }

// testCase is a sequence with a property that it must have.
type testCase struct {
	steps    []*step
	property property
	// keepSteps keeps shrinking from dropping steps. They make data that the run's server happens to have already, but a new one may not.
	keepSteps bool
	// eventual is set if a server may rightly take a moment to make the property true.
	eventual bool
}

// races reports whether the outcome may depend on the server's timing.
func (e testCase) races() bool {
	return slices.ContainsFunc(e.steps, func(s *step) bool { return s.racing })
}

// counterexample is a test case that has broken its property once.
type counterexample struct {
	testCase
	violation *violation
	trial     *trial
}

// assert checks a property of the steps so far, and keeps them for investigation if they break it.
func (t *trial) assert(e testCase) {
	if t.broken {
		return
	}
	t.keep(e, e.property.violation(t))
}

func (t *trial) keep(e testCase, b *violation) {
	if b != nil && t.f.isWorthInvestigating(b) {
		e.steps = slices.Clone(t.steps)
		t.counterexamples = append(t.counterexamples, counterexample{e, b, t})
	}
}

// writtenText is a marked text that a step wrote.
type writtenText struct {
	step  int
	param *param
}

// value returns what was written, if its step was acknowledged and still sends a marker there.
func (d writtenText) value(t *trial) (value, bool) {
	if s := t.step(d.step); s != nil && t.answers[d.step].worked() {
		for p, v := range s.args.sent(s.tool()) {
			if p == d.param && v.form == marked {
				return v, true
			}
		}
	}
	return value{}, false
}

// shownBy reports whether the answer of a step has the text's marker, and its fill if it has one.
func (d writtenText) shownBy(t *trial, read int) bool {
	v, written := d.value(t)
	a := t.answers[read]
	return written && a.has(t.marker(v.marker)) && (v.fill == "" || strings.Contains(a.shown(), v.core().text(t.marker(v.marker))))
}

// core returns a marked text without the folder and the extension of a path.
func (v value) core() value {
	v.before, v.after = "", ""
	return v
}

// idOf returns a step's id, or 0, which no step has, for nil.
func idOf(s *step) int {
	if s == nil {
		return 0
	}
	return s.id
}

// toolOf returns the name of a step's tool.
func (t *trial) toolOf(id int) string { return t.step(id).tool().name }

// answerText returns what the server answered to a step.
func (t *trial) answerText(id int) string {
	if a := t.answers[id]; a.worked() && a.data.Exists() {
		return a.data.Get("@ugly").Raw
	} else if a.worked() {
		return a.text
	}
	return t.answers[id].refusal
}
