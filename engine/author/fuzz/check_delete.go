package fuzz

import (
	"slices"

	"mcpe2e/engine/author/chain"
)

// planDelete makes something, deletes it, and looks for it through every view.
func (f *fuzzer) planDelete(r *template) *task {
	subject := r.subject()
	if subject == nil || subject.remover != r {
		return nil
	}
	views := filter(subject.views, func(v *view) bool { return !v.keepsHistory() })
	if len(views) == 0 {
		return nil
	}
	return &task{variants: 2, probe: func(t *trial, _ int) {
		have := created{}
		made := t.make(subject, have)
		if made == nil {
			return
		}
		gone := isGone{made: made.id, views: views}
		for _, v := range views {
			gone.before = append(gone.before, t.readView(v, made))
		}
		gone.deletion = idOf(t.make(r, have))
		for _, before := range gone.before {
			after := t.copyOf(before)
			t.do(after)
			gone.after = append(gone.after, idOf(after))
		}
		f.checked[AfterDelete] = true
		t.assert(testCase{property: gone, eventual: true})
	}}
}

// isGone requires that no view shows a deleted thing just as it did before.
// One that shows it changed has marked it as deleted, which is a server's right.
type isGone struct {
	made, deletion int
	views          []*view
	before         []*step
	after          []int
}

// survivor returns the index of a view that still shows the thing, or -1, and whether another view has stopped showing it.
func (c isGone) survivor(t *trial) (index int, vanished bool) {
	index = -1
	for i, v := range c.views {
		d, before := writtenText{c.made, v.shows[0]}, idOf(c.before[i])
		if !d.shownBy(t, before) || !t.answers[c.after[i]].answered() {
			continue
		}
		written, _ := d.value(t)
		about := t.marker(written.marker)
		if v.keyed {
			about = ""
		}
		switch {
		case !d.shownBy(t, c.after[i]):
			vanished = true
		case !slices.Equal(t.answers[before].state(about, v.moving), t.answers[c.after[i]].state(about, v.moving)), mentionsDeletion(t.answers[c.after[i]]):
			return -1, false
		case index < 0:
			index = i
		}
	}
	return index, vanished
}

var deletionWords = chain.NewVocabulary("deleted trashed archived removed")

func mentionsDeletion(a *answer) bool {
	return slices.ContainsFunc(chain.Leaves(a.data, 1), func(leaf chain.Leaf) bool {
		return deletionWords.Any(chain.Words(leaf.Key)) && (leaf.Value.Bool() || leaf.Value.Str != "")
	})
}

func (c isGone) violation(t *trial) *violation {
	i, vanished := c.survivor(t)
	if i < 0 || !t.answers[c.deletion].worked() {
		return nil
	}
	deleter, maker := t.step(c.deletion).tool(), t.step(c.made).template
	return &violation{
		kind: AfterDelete, tool: t.toolOf(c.after[i]), problem: "still shows what " + deleter.name + " has deleted", cause: "deleted by " + deleter.name,
		// If nothing vanished, the call may have been a dry run. What was added to another thing, such as a label, may outlive that link.
		unproven: !vanished || !slices.ContainsFunc(maker.views, maker.makesItsOwn), evidence: t.answerText(c.after[i]),
	}
}

func (c isGone) write(w *writer) {
	i, _ := c.survivor(w.trial)
	for j := range c.views {
		if j != i {
			w.omit(idOf(c.before[j]))
			w.omit(c.after[j])
		}
	}
	text := w.text(writtenText{c.made, c.views[i].shows[0]})
	w.assert("contains", w.shown(c.before[i].id), text)
	w.assert("not_contains", w.shown(c.after[i]), text)
}
