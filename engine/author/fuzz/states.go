package fuzz

import "slices"

// planStates takes something through the states that a tool can set, twice over, and tries the other tools
// that write to it in each. Random walks are slow to find a fault that shows only after closing and reopening, say.
func (f *fuzzer) planStates(r *template) *task {
	const mostOthers = 4
	subject := r.subject()
	if subject == nil || !r.writes() {
		return nil
	}
	switches := r.switches()
	if len(switches) == 0 {
		return nil
	}
	others := filter(f.dependents(subject), func(other *template) bool { return other.tool != r.tool && other.writes() })
	return &task{variants: len(switches), probe: func(t *trial, run int) {
		p, have := switches[run%len(switches)], created{}
		made := t.make(subject, have)
		if made == nil {
			return
		}
		f.random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		for _, state := range slices.Repeat(statesOf(p), 2) {
			t.do(t.prepareWith(r, f.with(r.tool, r.args, p, literalOf(state)), have))
			for _, other := range first(others, mostOthers) {
				if a := t.do(t.prepare(other, have)); a.answered() && !a.worked() && len(subject.views) > 0 {
					t.watch(FailedWrite, subject.views[0], made, t.prepare(other, have))
				}
			}
		}
		t.readAllViews(made)
	}}
}

// switches lists the first few flags and enums that the template's tool accepts.
func (r *template) switches() []*param {
	const most = 3
	return first(filter(r.tool.params, func(p *param) bool {
		isAccepted := r.args[p.index].form == literal || slices.ContainsFunc(r.options, func(o option) bool { return o.param == p })
		return isAccepted && !isGiven(p) && len(statesOf(p)) > 1
	}), most)
}

// inEachState returns a copy of args for each state of each switch but one. At least one of them asks for a change.
func (f *fuzzer) inEachState(r *template, args arguments, except *param) (copies []arguments) {
	for _, p := range filter(r.switches(), func(p *param) bool { return p != except }) {
		for _, state := range statesOf(p) {
			if switched := f.with(r.tool, args, p, literalOf(state)); switched != nil {
				copies = append(copies, switched)
			}
		}
	}
	return copies
}

// statesOf lists, as JSON, the values of a flag or the first few of an enum.
func statesOf(p *param) (states []string) {
	const most = 4
	if p.kind == "boolean" && !p.hasChoices() {
		return []string{"true", "false"}
	}
	for _, choice := range first(p.schema.Get("enum").Array(), most) {
		states = append(states, choice.Get("@ugly").Raw)
	}
	return states
}
