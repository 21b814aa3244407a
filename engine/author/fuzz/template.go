package fuzz

import (
	"slices"

	"mcpe2e/engine/author/chain"
)

// template is a way to call a tool: its arguments, with placeholders for what other templates' calls supply.
type template struct {
	tool *tool
	args arguments
	// sources are the templates that fill its placeholders. depth is the length of the longest chain of them.
	sources []*template
	depth   int
	// works is set once a call has succeeded. One that has not may yet, in another state of its data.
	works bool
	// blamed is the parameter that the refusal of its first call was about, or nil.
	blamed *param
	// options are the optional parameters that the tool has accepted, with their values.
	options []option

	// handles are what its call offers to other calls.
	handles []*handle
	// views show what its call wrote, the fullest first, and remover deletes that.
	views   []*view
	remover *template
}

type option struct {
	param *param
	value value
}

// handle is a value by which later calls can refer to what a call made or found.
type handle struct {
	template *template
	name     chain.Name
	// Either the value is the argument param, or it is in the answer at shape.
	param *param
	shape string
	// lookup, where set, is the view whose answer holds the value, for a call that does not tell the id of what it made.
	lookup *view
	// inherited is set for an argument that came from another template.
	inherited bool
	// preexisting is set for a value that the run did not make, which only read-only tools may get.
	preexisting bool
	// ambiguous is set for an id such as 7, which may be that of another kind of thing too.
	ambiguous bool
	// isNumber is set if a parameter for a number can take it, as well as one for a text.
	isNumber bool
}

func newTemplate(t *tool, args arguments) *template {
	r := &template{tool: t, args: args}
	for _, v := range args.sent(t) {
		if v.form == placeholder && !slices.Contains(r.sources, v.handle.template) {
			r.sources, r.depth = append(r.sources, v.handle.template), max(r.depth, v.handle.template.depth+1)
		}
	}
	return r
}

// writes reports whether the template's call works, and stores something.
func (r *template) writes() bool {
	return r.works && r.tool.effect != reads && r.tool.effect != deletes
}

// subject returns the template that makes what this one works on, or nil.
func (r *template) subject() *template {
	if i := slices.IndexFunc(r.sources, (*template).writes); i >= 0 {
		return r.sources[i]
	}
	return nil
}

// freshParams lists the parameters that get a new marker in each call.
func (r *template) freshParams() (params []*param) {
	for p, v := range r.args.sent(r.tool) {
		if v.form == marked {
			params = append(params, p)
		}
	}
	return params
}

// created holds, for each template, the step of a trial whose data later steps work on.
type created map[*template]*step

// make calls a template, and adds the step to have. It returns nil unless the call worked.
func (t *trial) make(r *template, have created) *step {
	s := t.prepare(r, have)
	if !t.do(s).worked() {
		return nil
	}
	have[r] = s
	return s
}

// prepare returns a step for a template, or nil. It first makes what the step needs and have lacks.
func (t *trial) prepare(r *template, have created) *step { return t.prepareWith(r, r.args, have) }

// prepareWith is prepare with arguments that differ from the template's.
func (t *trial) prepareWith(r *template, base arguments, have created) *step {
	if base == nil {
		return nil
	}
	args := make(arguments, len(base))
	for p, v := range base.sent(r.tool) {
		switch {
		case v.form == marked && v.marker == 0:
			t.lastMarker++
			v.marker = t.lastMarker
		case v.form == placeholder:
			if v = t.fill(v.handle, have); v.form == absent {
				return nil
			}
		case v.given:
			v.json = pickOne(t.f, p.given)
		}
		args[p.index] = v
	}
	t.lastStep++
	return &step{id: t.lastStep, template: r, args: args}
}

// fill returns the value for a placeholder, which is absent if the call that supplies it fails.
func (t *trial) fill(h *handle, have created) value {
	const variety = 1000
	source := have[h.template]
	if source == nil {
		if source = t.make(h.template, have); source == nil {
			return value{}
		}
	}
	switch {
	case h.param != nil:
		return source.args[h.param.index]
	case h.preexisting:
		return value{form: reference, handle: h, step: source.id, nth: t.f.random.IntN(variety)}
	case h.lookup == nil:
		return value{form: reference, handle: h, step: source.id, marker: source.firstMarker()}
	}
	if t.lookups[source] == nil {
		t.lookups[source] = t.readView(h.lookup, source)
	}
	marker, read := source.args[h.lookup.shows[0].index].marker, t.lookups[source]
	if marker == 0 || read == nil || !t.answers[read.id].has(t.marker(marker)) {
		return value{}
	}
	return value{form: reference, handle: h, step: read.id, marker: marker}
}

// firstMarker returns the number of the first marker that is new in the step, or 0.
func (s *step) firstMarker() int {
	for p, v := range s.args.sent(s.tool()) {
		if v.form == marked && s.template.args[p.index].form != placeholder {
			return v.marker
		}
	}
	return 0
}

// varied returns the template's arguments with other choices, and with each option once in so many times.
func (f *fuzzer) varied(r *template, onceIn int) arguments {
	args := slices.Clone(r.args)
	for _, o := range r.options {
		if f.chance(onceIn) {
			if more := f.with(r.tool, args, o.param, o.value); more != nil {
				args = more
			}
		}
	}
	for p, v := range args.sent(r.tool) {
		if v.form == literal && !v.given && (p.hasChoices() || p.kind == "boolean") {
			args[p.index] = literalOf(f.anyChoice(p))
		}
	}
	return args
}

func (f *fuzzer) anyChoice(p *param) string {
	if p.hasChoices() {
		return p.schema.Value(f.random.IntN, 1)
	}
	return pickOne(f, []string{"true", "false"})
}
