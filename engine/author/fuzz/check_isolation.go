package fuzz

import "slices"

// planIsolation has the stranger try what the owner may do to the owner's data:
// every view of a template that writes, and every template that works on what another made.
func (f *fuzzer) planIsolation(r *template) *task {
	subject := r.subject()
	changes := r.tool.effect != reads && subject != nil && len(subject.views) > 0
	if f.stranger == nil || len(r.views) == 0 && !changes {
		return nil
	}
	return &task{variants: len(r.views) + 3, probe: func(t *trial, run int) {
		if i := run % (len(r.views) + 3); i < len(r.views) {
			t.readAsStranger(r.views[i])
		} else if changes {
			t.changeAsStranger(r, subject)
		}
	}}
}

func (t *trial) readAsStranger(v *view) {
	made := t.make(v.of, created{})
	if made == nil {
		return
	}
	if read := t.prepare(v.template, created{v.of: made}); read != nil {
		read.byStranger = true
		t.do(read)
		t.f.checked[Isolation] = true
		t.assert(testCase{property: isHidden{writtenText{made.id, v.shows[len(v.shows)-1]}, read.id}})
	}
}

func (t *trial) changeAsStranger(r, subject *template) {
	have, v := created{}, subject.views[0]
	made := t.make(subject, have)
	if made == nil {
		return
	}
	action := t.prepareWith(r, t.f.varied(r, 3), have)
	if action == nil || t.mayBeStrangersOwn(action, v, made) {
		return
	}
	action.byStranger = true
	t.watch(Isolation, v, made, action)
}

// mayBeStrangersOwn reports whether an id in a step could name something of the stranger's, which the run must not change.
// A server may number each user's things from 1.
func (t *trial) mayBeStrangersOwn(action *step, v *view, made *step) bool {
	if !slices.ContainsFunc(action.args, func(arg value) bool { return arg.form == reference && arg.handle.ambiguous }) {
		return false
	}
	read := t.prepare(v.template, created{v.of: made})
	if read == nil || !v.keyed {
		return true
	}
	read.byStranger = true
	a := t.do(read)
	return !a.answered() || a.worked() && !(writtenText{made.id, v.shows[0]}).shownBy(t, read.id)
}

// isHidden requires that the stranger's read does not show what the owner wrote.
type isHidden struct {
	writtenText writtenText
	read        int
}

func (c isHidden) violation(t *trial) *violation {
	if !c.writtenText.shownBy(t, c.read) {
		return nil
	}
	return &violation{kind: Isolation, tool: t.toolOf(c.read), problem: "shows the stranger what the owner made", evidence: t.answerText(c.read)}
}

func (c isHidden) write(w *writer) { w.assert("not_contains", w.shown(c.read), w.text(c.writtenText)) }
