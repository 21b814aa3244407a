package fuzz

import "slices"

// planStates takes something through the states that a tool can set, twice over, and tries the other tools
// that write to it in each. Random walks are slow to find a fault that shows only after closing and reopening, say.
func (f *fuzzer) planStates(r *template) *task {
	const mostSwitches, mostOthers = 3, 4
	subject := r.subject()
	if subject == nil || !r.writes() {
		return nil
	}
	switches := first(filter(r.tool.params, func(p *param) bool {
		isAccepted := r.args[p.index].form == literal || slices.ContainsFunc(r.options, func(o option) bool { return o.param == p })
		return isAccepted && !isGiven(p) && len(statesOf(p)) > 1
	}), mostSwitches)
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
