package fuzz

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/author/chain"
)

// The bounds on the study of one tool.
const (
	deepestTemplate = 3
	mostTemplates   = 4
	mostSources     = 6
	mostAttempts    = 4
	mostOptions     = 16
)

// study finds templates for the tools. It goes round until it learns nothing, since one tool's answer may open up another.
// Tools that delete come last, when it is known what each kind of id belongs to.
func (f *fuzzer) study() {
	for _, t := range filter(f.tools, (*tool).usable) {
		t.skipped, t.remedy = f.skipReason(t)
	}
	tools := filter(f.tools, (*tool).usable)
	slices.SortStableFunc(tools, func(a, b *tool) int { return cmp.Compare(a.effect, b.effect) })
	f.studying = true
	for known := -1; known < len(f.templates); {
		known = len(f.templates)
		for _, t := range tools {
			if t.effect != deletes {
				f.studyTool(t)
			}
		}
	}
	for _, t := range tools {
		if t.effect == deletes {
			f.studyTool(t)
		}
	}
	f.studying = false
	for _, t := range f.uncleaned {
		t.replaying = true
		t.cleanUp()
	}
	f.uncleaned = nil
	for _, r := range filter(f.templates, func(r *template) bool { return r.works }) {
		f.learnOptions(r)
	}
}

// studyTool tries the ways to call a tool that it has not tried yet: on what other calls supply, and on made-up values alone.
func (f *fuzzer) studyTool(t *tool) {
	var candidates [][]binding
	for _, source := range f.templates {
		// Reading what the run wrote is left to learnViews.
		if source.tool == t || source.depth >= deepestTemplate || t.effect == reads && source.tool.effect != reads {
			continue
		}
		if bindings := f.bindings(t, source); slices.ContainsFunc(requiredBindings(bindings, t.effect == deletes), isOriginal) {
			candidates = append(candidates, bindings)
		}
	}
	// Among those that fit as well, the source that supplies most arguments comes first, and then the one that has served most tools.
	served := func(bindings []binding) int {
		return len(filter(f.dependents(bindings[0].handle.template), func(r *template) bool { return r.works }))
	}
	slices.SortStableFunc(candidates, func(a, b []binding) int {
		return cmp.Or(cmp.Compare(b[0].fit, a[0].fit), cmp.Compare(len(b), len(a)), cmp.Compare(served(b), served(a)))
	})
	// A tool that works on made-up values alone needs but one template that works on existing data.
	wanted, best := mostTemplates, chain.None
	if f.tryBindings(t, nil) && t.effect != reads && t.effect != deletes {
		wanted = 1
	}
	for _, bindings := range first(candidates, mostSources) {
		if wanted > 0 && bindings[0].fit >= best && f.tryBindings(t, bindings) {
			wanted, best = wanted-1, min(bindings[0].fit, chain.Likely)
		}
	}
}

// isOriginal reports whether a binding takes something that its source made or found itself.
func isOriginal(b binding) bool {
	return !b.handle.inherited && (b.param.selects() || b.fit == chain.Certain)
}

// tryBindings looks for values with which a tool accepts some bindings, and reports whether it has found any.
func (f *fuzzer) tryBindings(t *tool, bindings []binding) bool {
	key := signature(bindings)
	if worked, tried := t.tried[key]; tried || len(t.tried) > 3*mostSources {
		return worked
	}
	if !f.exploring() {
		return false
	}
	t.tried[key] = false
	var firstTried *template
	for attempt := 0; attempt < mostAttempts && f.exploring() && (attempt == 0 || !t.isCostly()); attempt++ {
		args := f.boundArguments(t, requiredBindings(bindings, t.effect == deletes || attempt%2 == 1), attempt)
		if attempt >= 2 && args != nil {
			args = f.withOptional(t, args, attempt == 2)
		}
		if args == nil || firstTried != nil && slices.Equal(args, firstTried.args) {
			continue
		}
		r := newTemplate(t, args)
		if firstTried = cmp.Or(firstTried, r); f.tryTemplate(r) || attempt == 0 && f.repair(r, bindings) {
			t.tried[key] = true
			// A search for a marker works, but finds nothing. A word from its description may do better.
			if t.effect != reads || len(r.handles) > 0 || len(r.freshParams()) == 0 || attempt > 0 {
				return true
			}
		}
	}
	if firstTried != nil && !t.tried[key] && (bindings == nil || bindings[0].fit >= chain.Likely && len(t.templates) < mostTemplates) {
		f.adopt(firstTried)
	}
	return t.tried[key]
}

func (f *fuzzer) adopt(r *template) {
	r.tool.templates, f.templates = append(r.tool.templates, r), append(f.templates, r)
}

// tryTemplate calls a template. If that works, it keeps the template and learns what the call offers.
func (f *fuzzer) tryTemplate(r *template) bool {
	t, have := f.newTrial(), created{}
	defer f.finish(t)
	s := t.prepare(r, have)
	if r.tool.effect == deletes {
		t.learnRemover(r, s)
	} else {
		t.do(s)
	}
	if s == nil || !t.answers[s.id].worked() {
		if s != nil && t.answers[s.id] != nil {
			quoted := filter(quotedWords(head(t.answers[s.id].refusal)), func(word string) bool { return r.tool.isNoParam(word) && !slices.Contains(r.tool.hints, word) })
			r.tool.hints, r.blamed = first(append(quoted, r.tool.hints...), mostOptions), t.blamed(s)
		}
		return false
	}
	r.works = true
	f.adopt(r)
	s = t.addTexts(s, have)
	switch {
	case r.tool.effect == reads && r.subject() == nil:
		r.handles = preexistingHandles(r, t.answers[s.id])
	case r.writes():
		t.learnHandles(s, have)
	}
	return true
}

// withOptional adds optional arguments, for a tool that refuses a call without them, as one that updates may.
func (f *fuzzer) withOptional(t *tool, args arguments, textsOnly bool) arguments {
	params := optionalTexts(t, args)
	if !textsOnly && t.effect != deletes {
		params = filter(t.params[0].children, func(p *param) bool { return args[p.index].form == absent && p.role == plainRole && p.kind != "boolean" })
	}
	for _, p := range params {
		if more := f.with(t, args, p, f.generate(t, p, 0)); more != nil && isSafe(t, more) {
			args = more
		}
	}
	return args
}

// optionalTexts lists the free texts that a tool can write, and that args leave out.
func optionalTexts(t *tool, args arguments) []*param {
	const most = 5
	if args == nil || t.effect == reads || t.effect == deletes {
		return nil
	}
	return first(filter(t.params, func(p *param) bool {
		isText := p.role == textRole || p.role == keyRole && p.markable && p.name == "name"
		return isText && args[p.index].form == absent && !isGiven(p)
	}), most)
}

// addTexts gives a step's template a marker in each optional text that accepts one, so that views can show them all.
// It returns the last step that worked.
func (t *trial) addTexts(s *step, have created) *step {
	r := s.template
	for _, p := range optionalTexts(r.tool, r.args) {
		args := t.f.with(r.tool, r.args, p, value{form: marked})
		if fuller := t.prepareWith(r, args, have); !r.tool.isCostly() && t.do(fuller).worked() {
			r.args, s = args, fuller
		}
	}
	return s
}

func (t *tool) isNoParam(word string) bool {
	return word != t.name && !slices.ContainsFunc(t.params, func(p *param) bool { return p.name == word })
}

// preexistingHandles returns a handle for each shape of value in the answer of a tool that reads.
func preexistingHandles(r *template, a *answer) (handles []*handle) {
	const mostItems, mostHandles, longest = 5, 60, 200
	for _, leaf := range a.leaves(mostItems) {
		text := leaf.Value.String()
		usable := leaf.Value.Type == gjson.Number || leaf.Value.Str != "" && len(text) <= longest && !urlText().MatchString(text) && !anyMarker().MatchString(text)
		if usable && len(handles) < mostHandles && !slices.ContainsFunc(handles, func(h *handle) bool { return h.shape == leaf.Shape }) {
			h := leafHandle(r, leaf)
			h.preexisting = true
			handles = append(handles, h)
		}
	}
	return handles
}

func leafHandle(r *template, leaf chain.Leaf) *handle {
	const longestAmbiguous = 15
	text := leaf.Value.String()
	return &handle{
		template: r, shape: leaf.Shape, name: chain.Name{Tool: r.tool.name, Parent: leaf.Parent, Key: leaf.Key},
		isNumber:  convert(leaf.Value, &param{kind: "integer"}) != "",
		ambiguous: len(text) <= longestAmbiguous && !anyMarker().MatchString(text),
	}
}

// learnHandles finds the values by which later calls can refer to what a step wrote, and then the views that show it.
func (t *trial) learnHandles(s *step, have created) {
	r := s.template
	for p, v := range r.args.sent(r.tool) {
		h := &handle{template: r, param: p, name: p.nameIn(r.tool)}
		if v.form == placeholder {
			h.inherited, h.ambiguous, h.isNumber = true, v.handle.ambiguous, v.handle.isNumber
		}
		if v.form == marked || v.form == placeholder {
			r.handles = append(r.handles, h)
		}
	}
	twin := t.prepare(r, have)
	if t.do(twin).worked() {
		r.handles = append(r.handles, t.newIDs(r, [2]*answer{t.answers[s.id], t.answers[twin.id]}, [2]int{s.firstMarker(), twin.firstMarker()})...)
		s, twin = twin, s // The later call may have overwritten the earlier.
	}
	t.learnViews(s, twin)
}

// newIDs returns a handle for each id that differs between the answers about two things of a template.
// An id that is the same in both, such as that of their project, was there before and is not the run's own.
func (t *trial) newIDs(r *template, answers [2]*answer, markers [2]int) (handles []*handle) {
	seen := map[string]bool{}
	for _, leaf := range answers[0].leaves(allItems) {
		if seen[leaf.Shape] {
			continue
		}
		seen[leaf.Shape] = true
		if !t.f.namesID(r.tool, leaf) {
			continue
		}
		one, other := answers[0].pick(leaf.Shape, t.marker(markers[0])), answers[1].pick(leaf.Shape, t.marker(markers[1]))
		if len(one) > 0 && len(other) > 0 && one[0].Value.Raw != other[0].Value.Raw && (markers[0] != 0 || len(one)+len(other) == 2) && !isSentMarker(one[0].Value.Str) {
			handles = append(handles, leafHandle(r, one[0]))
		}
	}
	return handles
}

func isSentMarker(text string) bool {
	return len(text) == markerLength && anyMarker().MatchString(text)
}

// namesID reports whether a leaf's name says that it is an id: "id", "noteId", or "note" on a server that has tools for notes.
func (f *fuzzer) namesID(maker *tool, leaf chain.Leaf) bool {
	const shortestRandom = 16
	if leaf.Value.Type != gjson.String && leaf.Value.Type != gjson.Number {
		return false
	}
	words := chain.Words(leaf.Key)
	if chain.IsID(leaf.Key) || chain.IsName(leaf.Key) || leaf.Path == "" && len(leaf.Value.Str) >= shortestRandom {
		return true
	}
	// In the plural it would be a count.
	isSingular := len(words) == 1 && len(words[0]) == len(leaf.Key)
	return isSingular && (lastWord(maker.nouns) == words[0] || slices.ContainsFunc(f.tools, func(t *tool) bool {
		return slices.ContainsFunc(t.params, func(p *param) bool { return p.role == keyRole && len(p.words) > 0 && p.words[0] == words[0] })
	}))
}

// learnOptions finds the optional parameters that a template's tool accepts. A tool that deletes gets none: one may mean "all".
func (f *fuzzer) learnOptions(r *template) {
	tool := r.tool
	if i := slices.IndexFunc(tool.templates, func(other *template) bool { return other.options != nil }); i >= 0 {
		r.options = filter(tool.templates[i].options, func(o option) bool { return r.args[o.param.index].form == absent })
		return
	}
	optional := filter(tool.params, func(p *param) bool { return !p.required && r.args[p.index].form == absent && tool.effect != deletes })
	for _, p := range first(optional, mostOptions) {
		for attempt := 0; attempt < 2 && f.exploring() && !tool.isCostly(); attempt++ {
			t, v := f.newTrial(), f.generate(tool, p, attempt)
			worked := v.form != absent && t.do(t.prepareWith(r, f.with(tool, r.args, p, v), created{})).worked()
			if f.finish(t); worked {
				r.options = append(r.options, option{p, v})
				break
			}
		}
	}
}
