package fuzz

import (
	"cmp"
	"fmt"
	"slices"

	"mcpe2e/engine/author/chain"
)

// binding fills a parameter with a handle.
type binding struct {
	param  *param
	handle *handle
	fit    chain.Fit
}

// fitOf grades a handle for a parameter. It is None wherever using it would not be safe.
func (f *fuzzer) fitOf(t *tool, p *param, h *handle) chain.Fit {
	switch {
	case isGiven(p), len(p.children) > 0, p.hasChoices(), p.role > pathRole, h.preexisting && !t.readOnly:
		return chain.None
	case p.kind != "string" && (!p.isNumber() || !h.isNumber):
		return chain.None
	case p.role == pathRole || h.param != nil && h.param.role == pathRole:
		if h.param == nil || h.param.role != p.role {
			return chain.None
		}
		return max(chain.FitOf(p.nameIn(t), h.name), chain.Likely)
	}
	fit := f.fitByName(p.nameIn(t), h)
	switch isKey := h.param == nil || h.param.selects(); {
	case p.replaces() && !isKey && !h.inherited:
		return chain.Possible
	case h.ambiguous && !t.readOnly && fit < chain.Certain, !isMarkerSafe(t, p) && fit < chain.Likely:
		return chain.None
	case p.role == keyRole && isKey && !h.preexisting:
		return max(fit, chain.Possible)
	case p.role != keyRole && (fit < chain.Likely || !isKey && t.effect != reads && t.effect != deletes):
		return chain.None // Other text that a tool writes gets a marker of its own.
	default:
		return fit
	}
}

// fitByName also counts the names under which a view has taken the handle, and shown the right thing.
func (f *fuzzer) fitByName(name chain.Name, h *handle) chain.Fit {
	fit := chain.FitOf(name, h.name)
	for _, v := range h.template.views {
		for p, arg := range v.template.args.sent(v.template.tool) {
			if arg.handle == h && v.keyed {
				fit = max(fit, chain.FitOf(name, p.nameIn(v.template.tool)))
			}
		}
	}
	// "remove(id)" names no kind of thing, which is unambiguous if the server makes only one kind.
	if subject, _ := name.Subject(); fit == chain.Likely && len(subject) == 0 && h.param == nil && f.countIDSources() == 1 {
		return chain.Certain
	}
	return fit
}

func (f *fuzzer) countIDSources() int {
	return len(filter(f.tools, func(t *tool) bool {
		return t.effect == creates || slices.ContainsFunc(t.templates, func(r *template) bool {
			return slices.ContainsFunc(r.handles, func(h *handle) bool { return h.param == nil && !h.preexisting })
		})
	}))
}

// bindings returns the best handle of a source for each of a tool's parameters, the best first. No handle is used twice.
func (f *fuzzer) bindings(t *tool, source *template) (chosen []binding) {
	var all []binding
	for _, p := range t.params[1:] {
		for _, h := range source.handles {
			if fit := f.fitOf(t, p, h); fit > chain.None {
				all = append(all, binding{p, h, fit})
			}
		}
	}
	rank := func(b binding) (rank int) {
		for _, good := range []bool{b.param.needed(), b.param.selects(), !b.handle.inherited, b.handle.param == nil == chain.IsID(b.param.name)} {
			if rank *= 2; good {
				rank++
			}
		}
		return rank
	}
	slices.SortStableFunc(all, func(a, b binding) int { return cmp.Or(cmp.Compare(b.fit, a.fit), cmp.Compare(rank(b), rank(a))) })
	for _, b := range all {
		if !slices.ContainsFunc(chosen, func(c binding) bool { return c.param == b.param || c.handle == b.handle }) {
			chosen = append(chosen, b)
		}
	}
	return chosen
}

// requiredBindings returns the first binding, and those of the required ids. With allRequired set, it takes every required parameter.
// A name that is left unbound gets a marker, as the new name in "rename" must.
func requiredBindings(bindings []binding, allRequired bool) []binding {
	if slices.ContainsFunc(bindings, func(b binding) bool { return b.param.needed() }) {
		bindings = filter(bindings, func(b binding) bool { return b.param.needed() })
	}
	if i := slices.IndexFunc(bindings, func(b binding) bool { return chain.IsID(b.param.name) }); i > 0 && bindings[i].fit == bindings[0].fit {
		bindings[0], bindings[i] = bindings[i], bindings[0]
	}
	return filter(bindings, func(b binding) bool {
		return b == bindings[0] || b.param.needed() && (allRequired || chain.IsID(b.param.name) || !b.param.markable || b.param.replaces())
	})
}

// boundArguments returns arguments with the bindings, and with other sources for the required ids that those leave open.
// It returns nil if there are none that the run may send.
func (f *fuzzer) boundArguments(t *tool, bindings []binding, attempt int) arguments {
	args := make(arguments, len(t.params))
	bind := func(b binding) {
		for outer := b.param.parent; outer.parent != nil; outer = outer.parent {
			args[outer.index] = value{form: container}
		}
		args[b.param.index] = value{form: placeholder, handle: b.handle}
	}
	for _, b := range bindings {
		bind(b)
	}
	for _, source := range f.templates {
		if len(bindings) == 0 || source.tool == t || source.depth >= deepestTemplate {
			continue
		}
		for _, b := range f.bindings(t, source) {
			if b.fit == chain.Certain && b.param.needed() && args[b.param.index].form == absent && (chain.IsID(b.param.name) || !b.param.markable) {
				bind(b)
			}
		}
	}
	if !f.complete(t, args, t.params[0], attempt) || !isSafe(t, args) {
		return nil
	}
	return args
}

// signature tells apart the ways to bind a tool.
func signature(bindings []binding) string {
	text := ""
	for _, b := range bindings {
		text += fmt.Sprintf("%d=%p ", b.param.index, b.handle)
	}
	return text
}
