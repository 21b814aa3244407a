package fuzz

import (
	"slices"
	"strings"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/mcp/sample"
)

// blamed returns the parameter that the refusal of a step is about, or nil: the first whose new marker
// it quotes, as in "Invalid range 'fzabcdefghi'", or else the first that it names.
func (t *trial) blamed(s *step) (named *param) {
	message := head(t.answers[s.id].refusal)
	words := chain.Words(strings.ReplaceAll(message, s.tool().name, ""))
	for p, v := range s.args.sent(s.tool()) {
		switch {
		case v.given || v.form == container || s.template.args[p.index].form == placeholder:
		case v.form == marked && strings.Contains(message, t.marker(v.marker)):
			return p
		case named == nil && len(p.words) > 0 && !slices.ContainsFunc(p.words, func(word string) bool { return !slices.Contains(words, word) }):
			named = p
		}
	}
	return named
}

// repair changes the argument that each refusal is about, and no other, until a call works. It reports whether one did.
// The argument gets what a binding offers, or else one of the tool's hints.
func (f *fuzzer) repair(r *template, bindings []binding) bool {
	const mostRepairs = 5
	t, tries := r.tool, map[*param]int{}
	for range mostRepairs {
		p := r.blamed
		if p == nil || t.isCostly() || !f.exploring() {
			return false
		}
		var values []value
		for _, b := range filter(bindings, func(b binding) bool { return b.param == p }) {
			values = append(values, value{form: placeholder, handle: b.handle})
		}
		for _, hint := range t.hintsFor(p) {
			values = append(values, literalOf(sample.Quote(hint)))
		}
		// A hint may name something of the user's, so a tool that changes things gets one only for a file of the run's own.
		mayHint := t.effect <= creates || slices.ContainsFunc(t.params, func(p *param) bool { return p.role == pathRole && r.args[p.index].form == placeholder })
		values = filter(values, func(v value) bool {
			args := f.with(t, r.args, p, v)
			return (v.form == placeholder || mayHint) && args != nil && isSafe(t, args)
		})
		if tries[p]++; tries[p] > len(values) {
			return false
		}
		if r = newTemplate(t, f.with(t, r.args, p, values[tries[p]-1])); f.tryTemplate(r) {
			return true
		}
	}
	return false
}
