package fuzz

import (
	"fmt"
	"slices"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/mcp/sample"
)

// racers is how many writes are sent at once.
const racers = 5

// planRace writes once, then several times at once, then once more, and reads it all back.
func (f *fuzzer) planRace(r *template) *task {
	id := slices.IndexFunc(r.handles, func(h *handle) bool { return h.param == nil && h.lookup == nil && chain.IsID(h.name.Key) })
	if !r.writes() || len(r.freshParams()) == 0 || len(r.views) == 0 && id < 0 {
		return nil
	}
	return &task{variants: 4, probe: func(t *trial, run int) {
		writes := t.prepareRace(r)
		if writes == nil || !t.do(writes[0]).worked() {
			return
		}
		if t.doAtOnce(writes[1 : racers+1]); !t.do(writes[racers+1]).worked() {
			return
		}
		f.checked[LostWrite] = true
		if id >= 0 {
			distinct := distinctIDs{handle: r.handles[id]}
			for _, s := range writes {
				distinct.writes = append(distinct.writes, s.id)
			}
			if t.assert(testCase{property: distinct}); distinct.violation(t) != nil {
				return
			}
		}
		if len(r.views) > 0 {
			t.assert(testCase{property: t.readBack(r.views[run%min(len(r.views), 2)], writes)})
		}
	}}
}

// prepareRace returns the racing steps of a template between two that do not race, or nil.
// Edits that replace a text each get a line of their own to replace.
func (t *trial) prepareRace(r *template) (writes []*step) {
	have, args := created{}, slices.Clone(r.args)
	old := slices.IndexFunc(r.tool.params, func(p *param) bool { return p.replaces() && args[p.index].form == placeholder })
	lineOf := func(i int) string { return fmt.Sprintf("line %d of the text", i) }
	if old >= 0 {
		text := args[old].handle
		source := t.prepare(text.template, have)
		if source == nil {
			return nil
		}
		for i := range racers + 2 {
			source.args[text.param.index].after += "\n" + lineOf(i)
		}
		t.do(source)
		have[text.template] = source
	}
	for i := range racers + 2 {
		if old >= 0 {
			args[old] = literalOf(sample.Quote(lineOf(i)))
		}
		s := t.prepareWith(r, args, have)
		if s == nil {
			return nil
		}
		s.racing, writes = 0 < i && i <= racers, append(writes, s)
	}
	return writes
}

// readBack reads each write through a view, with one read for them all if the view does not tell them apart.
func (t *trial) readBack(v *view, writes []*step) allKept {
	kept := allKept{keyed: v.keyed}
	var previous *step
	for _, s := range writes {
		read := t.prepare(v.template, created{v.of: s})
		if read != nil && previous != nil && slices.Equal(read.args, previous.args) {
			read = previous
		} else if t.answers[s.id].worked() {
			t.do(read)
			previous = read
		}
		kept.writes, kept.reads = append(kept.writes, writtenText{s.id, v.shows[0]}), append(kept.reads, idOf(read))
	}
	return kept
}

// allKept requires that every acknowledged write is read back. The first and the last are made alone, as controls:
// a view that shows both has no limit, and a tool that keeps both does not overwrite.
type allKept struct {
	writes []writtenText
	reads  []int
	keyed  bool
}

func (c allKept) violation(t *trial) *violation {
	last := len(c.writes) - 1
	if !c.writes[0].shownBy(t, c.reads[0]) || !c.writes[last].shownBy(t, c.reads[last]) {
		return nil
	}
	for i, d := range c.writes {
		if _, acknowledged := d.value(t); acknowledged && t.answers[c.reads[i]].answered() && !d.shownBy(t, c.reads[i]) {
			return &violation{
				kind: LostWrite, tool: t.toolOf(d.step), problem: "loses writes that are sent at once, though it acknowledges each",
				evidence: t.toolOf(c.reads[i]) + " then answers " + t.answerText(c.reads[i]),
			}
		}
	}
	return nil
}

func (c allKept) write(w *writer) {
	last := len(c.writes) - 1
	controls := ""
	if c.keyed {
		// A view of one thing leaves nothing out, so the script needs no controls.
		for _, i := range []int{0, last} {
			w.omit(c.writes[i].step)
			w.omit(c.reads[i])
		}
	} else {
		controls = " and " + w.text(c.writes[0]) + " in " + w.shown(c.reads[0]) + " and " + w.text(c.writes[last]) + " in " + w.shown(c.reads[last])
	}
	for i, d := range c.writes {
		if s := w.trial.step(d.step); s != nil && s.racing && w.trial.step(c.reads[i]) != nil {
			w.assertIf("fuzz.worked("+w.result(d.step)+")"+controls, "contains", w.shown(c.reads[i]), w.text(d))
		}
	}
}

// distinctIDs requires that things made at once get ids of their own.
type distinctIDs struct {
	writes []int
	handle *handle
}

func (c distinctIDs) reference(t *trial, id int) value {
	return value{form: reference, handle: c.handle, step: id, marker: t.step(id).firstMarker()}
}

func (c distinctIDs) violation(t *trial) *violation {
	seen := map[string]bool{}
	for _, id := range c.writes {
		if t.step(id) == nil || !t.step(id).racing {
			continue
		}
		leaf, found := t.leaf(c.reference(t, id))
		if found && seen[leaf.Value.Raw] {
			return &violation{kind: LostWrite, tool: t.toolOf(id), problem: "gives the same id to things that are made at once", evidence: "more than one got " + leaf.Value.Raw}
		}
		seen[leaf.Value.Raw] = true
	}
	return nil
}

func (c distinctIDs) write(w *writer) {
	w.line("ids = []")
	for _, id := range c.writes {
		if s := w.trial.step(id); s != nil && s.racing {
			w.line("ids += [" + w.reference(c.reference(w.trial, id)) + "] if fuzz.worked(" + w.result(id) + ") else []")
		}
	}
	w.assert("eq", "len(set(ids))", "len(ids)")
}

// planOverwrite writes, reads that back, writes something unrelated, and reads the first again.
// In every other run, the two have names that differ only in a letter that is not ASCII.
func (f *fuzzer) planOverwrite(r *template) *task {
	views := filter(r.views, func(v *view) bool { return v.keyed })
	if len(views) == 0 {
		return nil
	}
	v := views[0]
	var names []*param
	if r.makesItsOwn(v) {
		names = filter(r.freshParams(), func(p *param) bool { return p.selects() || slices.Contains(v.shows, p) })
	}
	others := filter(f.templates, func(other *template) bool { return other.works && other.tool.effect != reads })
	return &task{variants: 2 + 2*len(names), probe: func(t *trial, run int) {
		written, other := t.prepare(r, created{}), pickOne(f, others)
		if written == nil {
			return
		}
		kept := stillKept{writtenText: writtenText{written.id, pickOne(f, v.shows)}}
		if run%2 == 0 && len(names) > 0 {
			kept.name, other = names[run/2%len(names)], r
			written.args[kept.name.index].fill, written.args[kept.name.index].repeat = "漢", 1
			// A name may rightly be read back as a slug, so the loss is looked for in another text if there is one.
			if rest := filter(v.shows, func(p *param) bool { return p != kept.name }); len(rest) > 0 {
				kept.writtenText.param = rest[0]
			}
		}
		if !t.do(written).worked() {
			return
		}
		before, later := t.readView(v, written), t.prepare(other, created{})
		if kept.name != nil && later != nil {
			later.args[kept.name.index] = written.args[kept.name.index]
			later.args[kept.name.index].fill = "語"
		}
		t.do(later)
		kept.before, kept.later, kept.after = idOf(before), idOf(later), idOf(t.readView(v, written))
		f.checked[LostWrite] = true
		t.assert(testCase{property: kept})
	}}
}

// makesItsOwn reports whether a view finds what the template wrote by an id or a name that is new with that call.
func (r *template) makesItsOwn(v *view) bool {
	for _, arg := range v.template.args.sent(v.template.tool) {
		if arg.form == placeholder && arg.handle.template == r && !arg.handle.inherited {
			return true
		}
	}
	return false
}

// stillKept requires that what was read back is still there after a write to something else.
type stillKept struct {
	writtenText          writtenText
	before, later, after int
	// name, unless nil, is the parameter in which the two writes differ by one letter only.
	name *param
}

func (c stillKept) violation(t *trial) *violation {
	if !c.writtenText.shownBy(t, c.before) || !t.answers[c.later].worked() || !t.answers[c.after].answered() || c.writtenText.shownBy(t, c.after) {
		return nil
	}
	// Shrinking may have made the two names equal, and a second write under one name may replace the first.
	if c.name != nil && t.step(c.writtenText.step).args[c.name.index] == t.step(c.later).args[c.name.index] {
		return nil
	}
	return &violation{
		kind: LostWrite, tool: t.toolOf(c.later), problem: "destroys other data, which an earlier call of " + t.toolOf(c.writtenText.step) + " wrote",
		evidence: t.toolOf(c.after) + " then answers " + t.answerText(c.after),
	}
}

func (c stillKept) write(w *writer) {
	w.assert("contains", w.shown(c.before), w.text(c.writtenText))
	w.assert("contains", w.shown(c.after), w.text(c.writtenText))
}
