package fuzz

import (
	"slices"

	"mcpe2e/engine/script/emit"
)

// planWatch reads something before and after a call that must not change it: one of a read-only tool,
// one that is refused, or the second of two equal calls of an idempotent tool.
func (f *fuzzer) planWatch(r *template) *task {
	subjects := f.watchable(r)
	switch {
	case len(subjects) == 0:
		return f.planRefusedCreation(r)
	case r.tool.effect == reads && !r.tool.readOnly:
		return nil
	}
	variants := 3
	if r.tool.effect != reads {
		variants = 8
	}
	return &task{variants: variants, probe: func(t *trial, run int) {
		subject, have := pickOne(f, subjects), created{}
		made := t.make(subject, have)
		if made == nil {
			return
		}
		if run%2 == 1 {
			t.walk(have, subject, 1+f.random.IntN(3), false)
		}
		v, action := subject.views[run/2%min(len(subject.views), 2)], t.prepareWith(r, f.varied(r, 3), have)
		if edges := f.edges[r]; r.tool.effect != reads && len(edges) > 0 && f.chance(4) {
			action = t.prepareEdge(r, r.args, pickOne(f, edges), have)
		}
		if r.tool.readOnly {
			t.watch(ReadOnly, v, made, action)
			return
		}
		t.watch(FailedWrite, v, made, action)
		if action != nil && r.tool.idempotent && t.answers[action.id].worked() {
			same := t.around(Idempotent, v, made, t.copyOf(action))
			same.original = action.id
			t.assert(testCase{property: same})
		}
	}}
}

// watchable returns the templates whose data a template's call could change, and that can be read.
func (f *fuzzer) watchable(r *template) []*template {
	subjects := []*template{r.subject()}
	// A call on an id from a list hits the run's own data only by its place there, which a script cannot rely on.
	if len(r.sources) == 0 && r.tool.readOnly && r.works {
		subjects = f.templates
	}
	return filter(subjects, func(subject *template) bool { return subject != nil && len(subject.views) > 0 })
}

// watch reads twice, to learn what moves by itself, makes the call, and reads again.
func (t *trial) watch(kind Kind, v *view, made, action *step) {
	if made != nil {
		t.assert(testCase{property: t.around(kind, v, made, action)})
	}
}

func (t *trial) around(kind Kind, v *view, made, action *step) unchanged {
	c := unchanged{kind: kind, view: v, made: writtenText{made.id, v.shows[0]}, action: idOf(action)}
	c.control, c.before = idOf(t.readView(v, made)), idOf(t.readView(v, made))
	if a := t.do(action); a.answered() && (kind != FailedWrite || !a.worked()) {
		c.after, t.f.checked[kind] = idOf(t.readView(v, made)), true
	}
	return c
}

// unchanged requires that a view shows the same before and after an action.
type unchanged struct {
	kind                           Kind
	view                           *view
	made                           writtenText
	control, before, action, after int
	// original is the call that the action repeats, if it does.
	original int
}

// about returns the marker of the item to look at, or "" if the view shows only that item.
func (c unchanged) about(t *trial) string {
	if v, _ := c.made.value(t); !c.view.keyed {
		return t.marker(v.marker)
	}
	return ""
}

// applies reports whether the trial made the calls that the property is about, with the outcomes that it presumes.
func (c unchanged) applies(t *trial) bool {
	action := t.answers[c.action]
	switch {
	case !c.made.shownBy(t, c.control) || !c.made.shownBy(t, c.before) || !action.answered() || !t.answers[c.after].answered():
		return false
	case c.kind == FailedWrite:
		return !action.worked() && checkAnswer(Crash, action) == nil
	case c.kind == Idempotent:
		return t.answers[c.original].worked() && slices.Equal(t.answers[c.original].args, action.args)
	default:
		return true
	}
}

func (c unchanged) violation(t *trial) *violation {
	if !c.applies(t) {
		return nil
	}
	about, v := c.about(t), c.view
	gone, added := difference(t.answers[c.control].state(about, v.moving), t.answers[c.before].state(about, v.moving))
	// A time that was not set before, as that of the last visit may be, moves too.
	_, set := difference(t.answers[c.before].state(about, v.moving), t.answers[c.after].state(about, v.moving))
	for _, f := range slices.Concat(gone, added, filter(set, entry.isTime)) {
		if !slices.Contains(v.moving, f.shape) && len(v.moving) < mostParams {
			v.moving = append(v.moving, f.shape)
		}
	}
	if gone, added = difference(t.answers[c.before].state(about, v.moving), t.answers[c.after].state(about, v.moving)); len(gone)+len(added) == 0 {
		return nil
	}
	problems := map[Kind]string{
		ReadOnly: "is marked read-only, but changes what ", FailedWrite: "refuses a call, but changes what ",
		Idempotent: "is marked idempotent, but a second, equal call changes what ", Isolation: "lets the stranger change what ",
	}
	return &violation{
		kind: c.kind, tool: t.toolOf(c.action), problem: problems[c.kind] + v.template.tool.name + " shows",
		unproven: c.kind != Idempotent && onlyNumbers(gone, added), evidence: "it " + describe(gone, added),
	}
}

func (c unchanged) write(w *writer) {
	w.omit(c.control)
	options := ""
	if !c.view.keyed {
		v, _ := c.made.value(w.trial)
		options += ", about = " + w.marker(v.marker)
	}
	if len(c.view.moving) > 0 {
		options += ", ignore = " + emit.OneLine.Strings(c.view.moving)
	}
	after, before := "fuzz.state("+w.result(c.after)+options+")", "fuzz.state("+w.result(c.before)+options+")"
	w.mayBeRefused(c.action)
	if c.kind == FailedWrite {
		w.assertIf("not fuzz.worked("+w.result(c.action)+")", "eq", after, before)
	} else {
		w.assert("eq", after, before)
	}
}

// planRefusedCreation sends edge values to a tool that makes things, and looks for what a refused call would have made.
func (f *fuzzer) planRefusedCreation(r *template) *task {
	views := filter(r.views, func(v *view) bool { return !v.keepsHistory() && !v.needsAnswer() })
	edges := f.edges[r]
	if len(views) == 0 || len(edges) == 0 {
		return nil
	}
	return &task{variants: 1 + len(edges)/3, probe: func(t *trial, run int) {
		v, refused := pickOne(f, views), t.prepareEdge(r, r.args, edges[run%len(edges)], created{})
		if a := t.do(refused); a.answered() && !a.worked() && refused.args[v.shows[0].index].form == marked && !v.asksWith(refused.edge.param) {
			f.checked[FailedWrite] = true
			t.assert(testCase{property: leftNothing{refused.id, v.shows[0], idOf(t.readView(v, refused))}})
		}
	}}
}

// keepsHistory reports whether the view's name says that it shows what is no longer, or never was, stored.
func (v *view) keepsHistory() bool { return historyWords.Any(v.template.tool.words) }

// needsAnswer reports whether the view takes an id from the write's answer.
func (v *view) needsAnswer() bool {
	return slices.ContainsFunc(v.template.args, func(arg value) bool { return arg.form == placeholder && arg.handle.param == nil })
}

// asksWith reports whether the view is sent what the write had in a parameter, or in a member of it.
func (v *view) asksWith(p *param) bool {
	return slices.ContainsFunc(v.template.args, func(arg value) bool {
		return arg.form == placeholder && (arg.handle.param == p || len(p.children) > 0)
	})
}

// leftNothing requires that a read does not show the marker of a refused write.
type leftNothing struct {
	refused int
	param   *param
	read    int
}

func (c leftNothing) violation(t *trial) *violation {
	a := t.answers[c.refused]
	if !a.answered() || a.worked() || checkAnswer(Crash, a) != nil {
		return nil
	}
	if v := t.step(c.refused).args[c.param.index]; v.form != marked || !t.answers[c.read].has(t.marker(v.marker)) {
		return nil
	}
	return &violation{
		kind: FailedWrite, tool: a.tool.name, problem: "refuses a call, but stores what it was sent",
		evidence: "it answers " + a.refusal + "; " + t.toolOf(c.read) + " then answers " + t.answerText(c.read),
	}
}

func (c leftNothing) write(w *writer) {
	w.assertIf("not fuzz.worked("+w.result(c.refused)+")", "not_contains", w.shown(c.read), w.marker(w.trial.step(c.refused).args[c.param.index].marker))
}
