package fuzz

import (
	"slices"
	"strings"
)

// claim is something that must be true of a trial's answers. It names steps by their ids, and it must hold
// whenever a step that it needs is missing or was refused, so that shrinking cannot make up a fault.
type claim interface {
	// breach returns how the claim is broken, or nil if it holds or the trial cannot tell.
	breach(t *trial) *breach
	// write adds the same check to a script.
	write(w *writer)
}

// breach is a broken claim.
type breach struct {
	kind Kind
	tool string
	// problem completes a sentence that starts with the tool's name, and has nothing in it that varies by run.
	problem string
	// cause is the same for breaches that one fix would end, even in other tools. It is "" where that cannot be told.
	cause string
	// guess is set if the breach rests on wording, or may be the server's design.
	guess bool
	// evidence is what the server answered, and stderr what it logged.
	evidence string
	stderr   []string
}

func (b *breach) name() string { return string(b.kind) + "@" + b.tool }

// experiment is a sequence with a claim about it.
type experiment struct {
	steps []*step
	claim claim
	// pinned keeps shrinking from dropping steps. They make data that the run's server happens to have already, but a new one may not.
	pinned bool
	// settles is set if a server may rightly take a moment to make the claim true.
	settles bool
}

// races reports whether the outcome may depend on the server's timing.
func (e experiment) races() bool {
	return slices.ContainsFunc(e.steps, func(s *step) bool { return s.racing })
}

// suspect is an experiment that has broken its claim once.
type suspect struct {
	experiment
	breach *breach
	trial  *trial
}

// assert puts a claim to the steps so far, and keeps them for investigation if they break it.
func (t *trial) assert(e experiment) {
	if t.broken {
		return
	}
	t.suspect(e, e.claim.breach(t))
}

func (t *trial) suspect(e experiment, b *breach) {
	if b != nil && t.f.isWorthInvestigating(b) {
		e.steps = slices.Clone(t.steps)
		t.suspects = append(t.suspects, suspect{e, b, t})
	}
}

// datum is a marked text that a step wrote.
type datum struct {
	step  int
	param *param
}

// value returns the datum's value, if its step was acknowledged and still sends a marker there.
func (d datum) value(t *trial) (value, bool) {
	if s := t.step(d.step); s != nil && t.answers[d.step].worked() {
		for p, v := range s.args.sent(s.tool()) {
			if p == d.param && v.form == marked {
				return v, true
			}
		}
	}
	return value{}, false
}

// shownBy reports whether the answer of a step has the datum's marker, and its fill if it has one.
func (d datum) shownBy(t *trial, read int) bool {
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

// said returns what the server answered to a step.
func (t *trial) said(id int) string {
	if a := t.answers[id]; a.worked() && a.data.Exists() {
		return a.data.Get("@ugly").Raw
	} else if a.worked() {
		return a.text
	}
	return t.answers[id].refusal
}
