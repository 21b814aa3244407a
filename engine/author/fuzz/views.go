package fuzz

import (
	"cmp"
	"slices"
	"strconv"

	"mcpe2e/engine/author/chain"
)

// view is a read that shows what a template's call wrote.
type view struct {
	template *template
	// of is the template that writes, and shows lists those of its parameters whose markers appear in the answer.
	of    *template
	shows []*param
	// keyed is set if the read asks for that one thing. Otherwise it is a list or a search, which may leave things out.
	keyed bool
	size  int
	// moving holds the shapes of the answer's values that have changed with no call in between.
	moving []string
}

var (
	queryWords = chain.NewVocabulary("query q search term keyword text pattern filter contain prefix")
	// historyWords name reads, and parts of answers, that keep what has been deleted, refused or repeated.
	historyWords = chain.NewVocabulary("log history audit event activity trash deleted archive archived recent change version revision journal")
)

// readView reads what a step wrote, and returns the reading step, or nil.
func (t *trial) readView(v *view, written *step) *step {
	s := t.prepare(v.template, created{v.of: written})
	if t.do(s) == nil {
		return nil
	}
	return s
}

// learnViews tries every tool that reads on what a step wrote. twin is another call of the same template, or nil.
func (t *trial) learnViews(written, twin *step) {
	r := written.template
	t.learnViewsBy(written, r.handles)
	// A call that does not tell the id of what it made leaves that to a list.
	if twin != nil && !slices.ContainsFunc(r.handles, func(h *handle) bool { return h.param == nil }) {
		for _, v := range r.views {
			if found := t.lookUpIDs(v, written, twin); len(found) > 0 {
				r.handles = append(r.handles, found...)
				t.learnViewsBy(written, found)
				break
			}
		}
	}
	slices.SortStableFunc(r.views, func(a, b *view) int {
		if a.keyed != b.keyed {
			return map[bool]int{true: -1, false: 1}[a.keyed]
		}
		return cmp.Or(cmp.Compare(len(b.shows), len(a.shows)), cmp.Compare(b.size, a.size))
	})
}

func (t *trial) lookUpIDs(v *view, written, twin *step) []*handle {
	one, other := t.readView(v, written), t.readView(v, twin)
	markers := [2]int{written.args[v.shows[0].index].marker, twin.args[v.shows[0].index].marker}
	if one == nil || other == nil || !t.answers[one.id].has(t.marker(markers[0])) || !t.answers[other.id].has(t.marker(markers[1])) {
		return nil
	}
	found := t.newIDs(v.of, [2]*answer{t.answers[one.id], t.answers[other.id]}, markers)
	for _, h := range found {
		h.lookup = v
	}
	return found
}

// learnViewsBy tries the reads that take one of the handles, or that take none and have not been tried.
func (t *trial) learnViewsBy(written *step, handles []*handle) {
	f, r := t.f, written.template
	isFirst := len(handles) == len(r.handles)
	for _, reader := range filter(f.tools, func(reader *tool) bool { return reader.usable() && reader.effect == reads && !reader.isCostly() }) {
		if !f.exploring() {
			return
		}
		keys := requiredBindings(filter(f.bindings(reader, r), func(b binding) bool { return b.param.selects() }), true)
		if slices.ContainsFunc(keys, func(b binding) bool { return slices.Contains(handles, b.handle) }) {
			t.tryView(written, reader, keys)
		}
		if !isFirst {
			continue
		}
		if plain := slices.IndexFunc(reader.templates, listsAll); plain >= 0 {
			t.tryViewWith(written, newTemplate(reader, f.withLongPages(reader, reader.templates[plain].args)), nil)
		}
		for _, query := range first(queryBindings(reader, r), 2) {
			if t.tryView(written, reader, []binding{query}) {
				break
			}
		}
	}
}

// listsAll reports whether a template reads without asking for anything in particular.
func listsAll(r *template) bool { return r.works && len(r.sources) == 0 && len(r.freshParams()) == 0 }

// queryBindings pairs a reader's first parameter for a search with each marker that a template writes.
func queryBindings(reader *tool, r *template) (bindings []binding) {
	i := slices.IndexFunc(reader.params, func(p *param) bool {
		return p.role == textRole && !isGiven(p) && (queryWords.Any(p.words) || p.needed())
	})
	for _, h := range r.handles {
		if i >= 0 && h.param != nil && !h.inherited && h.param.role != pathRole {
			bindings = append(bindings, binding{param: reader.params[i], handle: h})
		}
	}
	return bindings
}

// withLongPages asks for long pages, so that what the run wrote is not hidden behind older data.
func (f *fuzzer) withLongPages(reader *tool, args arguments) arguments {
	const long = 100
	if i := slices.IndexFunc(reader.params, func(p *param) bool { return p.role == sizeRole && p.schema.Has("maximum") }); i >= 0 && args != nil {
		_, high, _ := reader.params[i].schema.Limits()
		if wide := f.with(reader, args, reader.params[i], literalOf(strconv.Itoa(int(min(high, long))))); wide != nil {
			return wide
		}
	}
	return args
}

func (t *trial) tryView(written *step, reader *tool, bindings []binding) bool {
	args := t.f.boundArguments(reader, bindings, 0)
	if args == nil {
		return false
	}
	if !bindings[0].param.selects() {
		args = t.f.withLongPages(reader, args)
	}
	return t.tryViewWith(written, newTemplate(reader, args), bindings)
}

// tryViewWith reads, and keeps the read as a view if it shows a marker that the step wrote.
func (t *trial) tryViewWith(written *step, read *template, bindings []binding) bool {
	r := written.template
	v := &view{template: read, of: r, keyed: len(bindings) > 0 && bindings[0].param.selects()}
	s := t.readView(v, written)
	if t.broken = false; s == nil || !t.answers[s.id].worked() {
		return false
	}
	a := t.answers[s.id]
	for _, p := range r.freshParams() {
		if marker := written.args[p.index].marker; a.has(t.marker(marker)) && !t.isEcho(s, marker) {
			v.shows = append(v.shows, p)
		}
	}
	if read.works = true; len(bindings) > 0 && len(read.tool.templates) < 2*mostTemplates && slices.ContainsFunc(bindings, func(b binding) bool {
		return !b.handle.inherited && (b.fit >= chain.Likely || len(v.shows) > 0)
	}) {
		t.f.adopt(read)
	}
	if len(v.shows) > 0 {
		v.size = len(a.leaves(1))
		r.views = append(r.views, v)
	}
	return len(v.shows) > 0
}

// isEcho reports whether a read was sent a marker in a parameter that it repeats anyway, as in "No match for ...".
func (t *trial) isEcho(read *step, marker int) bool {
	for p, v := range read.args.sent(read.tool()) {
		if v.form != marked || v.marker != marker {
			continue
		}
		if p.echoes == nil {
			unknown := t.copyOf(read)
			t.lastMarker++
			unknown.args[p.index].marker = t.lastMarker
			p.echoes = new(t.do(unknown).has(t.marker(t.lastMarker)))
		}
		if *p.echoes {
			return true
		}
	}
	return false
}

// learnRemover runs the step of a template that deletes. If that works, and deletes what its source makes, trials will clean up with it.
func (t *trial) learnRemover(r *template, s *step) {
	if made := r.subject(); t.do(s).worked() && made != nil && made.remover == nil && len(r.sources) == 1 && removes(r, made.tool) {
		made.remover = r
	}
}

// removes reports whether the names say that a template deletes the very thing that a tool makes,
// rather than a part of it or a link to it, as "remove_favourite(note_id)" does.
func removes(remover *template, maker *tool) bool {
	noun := lastWord(remover.tool.nouns)
	if noun == "" || len(maker.nouns) == 0 || noun == lastWord(maker.nouns) {
		return true
	}
	return slices.ContainsFunc(remover.args, func(v value) bool {
		if v.form != placeholder || v.handle.inherited {
			return false
		}
		subject, _ := v.handle.name.Subject()
		return lastWord(subject) == noun
	})
}
