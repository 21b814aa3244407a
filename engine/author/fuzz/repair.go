package fuzz

import (
	"slices"
	"strings"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/mcp/sample"
)

// demandingWords are those of a refusal that asks for an argument.
var demandingWords = chain.NewVocabulary("must required missing either provide specify")

// blamed returns the parameter that the refusal of a step is about, or nil: an optional one that it asks for,
// the first whose new marker it quotes, as in "Invalid range 'fzabcdefghi'", or else the first that it names.
func (t *trial) blamed(s *step) (named *param) {
	message := head(t.answers[s.id].refusal)
	words := chain.Words(strings.ReplaceAll(message, s.tool().name, ""))
	isNamed := func(p *param) bool {
		return len(p.words) > 0 && !slices.ContainsFunc(p.words, func(word string) bool { return !slices.Contains(words, word) })
	}
	// A flag may mean "force", and an option of a tool that deletes may mean "all".
	for _, p := range s.tool().params[0].children {
		if s.args[p.index].form == absent && p.kind != "boolean" && s.tool().effect != deletes && isNamed(p) && demandingWords.Any(words) {
			return p
		}
	}
	for p, v := range s.args.sent(s.tool()) {
		switch {
		case v.given || v.form == container || s.template.args[p.index].form == placeholder:
		case v.form == marked && strings.Contains(message, t.marker(v.marker)):
			return p
		case named == nil && isNamed(p):
			named = p
		}
	}
	return named
}

// repair changes the argument that each refusal is about, and no other, until a call works. It reports whether one did.
// The argument gets what a binding offers, a made-up value if it had none, or one of the tool's hints.
func (f *fuzzer) repair(r *template, bindings []binding) bool {
	const mostRepairs = 5
	t, tried := r.tool, map[*param][]value{}
	for range mostRepairs {
		p := r.blamed
		if p == nil || t.isCostly() || !f.exploring() {
			return false
		}
		var values []value
		for _, b := range filter(bindings, func(b binding) bool { return b.param == p }) {
			values = append(values, value{form: placeholder, handle: b.handle})
		}
		if made := f.generate(t, p, 0); r.args[p.index].form == absent && made.form != absent {
			values = append(values, made)
		}
		for _, hint := range t.hintsFor(p) {
			values = append(values, literalOf(sample.Quote(hint)))
		}
		// A hint may name something of the user's, so a tool that changes things gets one only for a file of the run's own.
		mayHint := t.effect <= creates || slices.ContainsFunc(t.params, func(p *param) bool { return p.role == pathRole && r.args[p.index].form == placeholder })
		values = filter(values, func(v value) bool {
			args := f.with(t, r.args, p, v)
			return (v.form != literal || p.isNumber() || mayHint) && args != nil && isSafe(t, args)
		})
		next := slices.IndexFunc(values, func(v value) bool { return !slices.Contains(tried[p], v) })
		if next < 0 {
			return false
		}
		tried[p] = append(tried[p], values[next])
		if r = newTemplate(t, f.with(t, r.args, p, values[next])); f.tryTemplate(r) {
			return true
		}
	}
	return false
}
