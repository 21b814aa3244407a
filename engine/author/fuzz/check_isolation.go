package fuzz

import "slices"

// planIsolation has the stranger try what the owner may do to the owner's data:
// every view of a recipe that writes, and every recipe that works on what another made.
func (f *fuzzer) planIsolation(r *recipe) *task {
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
	made := t.make(v.of, things{})
	if made == nil {
		return
	}
	if read := t.prepare(v.recipe, things{v.of: made}); read != nil {
		read.byStranger = true
		t.do(read)
		t.f.checked[Isolation] = true
		t.assert(experiment{claim: isHidden{datum{made.id, v.shows[len(v.shows)-1]}, read.id}})
	}
}

func (t *trial) changeAsStranger(r, subject *recipe) {
	have, v := things{}, subject.views[0]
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
	if !slices.ContainsFunc(action.args, func(arg value) bool { return arg.form == reference && arg.handle.guessable }) {
		return false
	}
	read := t.prepare(v.recipe, things{v.of: made})
	if read == nil || !v.keyed {
		return true
	}
	read.byStranger = true
	a := t.do(read)
	return !a.answered() || a.worked() && !(datum{made.id, v.shows[0]}).shownBy(t, read.id)
}

// isHidden claims that the stranger's read does not show what the owner wrote.
type isHidden struct {
	datum datum
	read  int
}

func (c isHidden) breach(t *trial) *breach {
	if !c.datum.shownBy(t, c.read) {
		return nil
	}
	return &breach{kind: Isolation, tool: t.toolOf(c.read), problem: "shows the stranger what the owner made", evidence: t.said(c.read)}
}

func (c isHidden) write(w *writer) { w.assert("not_contains", w.shown(c.read), w.text(c.datum)) }
