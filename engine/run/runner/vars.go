package runner

import (
	"maps"
	"slices"
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script"
	"mcpe2e/engine/text/suggest"
)

// Var returns the value of a --var.
func (r *Run) Var(name string) (value string, set bool) {
	r.varsAsked.Add(name)
	value, set = r.Vars[name]
	return value, set
}

// misspeltVars warns of a --var that nothing read, where a script went without one of a like name.
// Being unread is not enough: the script that reads it may be among other paths.
func (r *Run) misspeltVars(files []*File) (warnings []result.Warning) {
	asked := r.varsAsked.Sorted()
	unset := slices.DeleteFunc(slices.Clone(asked), func(name string) bool { _, set := r.Vars[name]; return set })
	quoted := sync.OnceValue(func() map[string]bool { return script.Quoted(programsOf(files)) })
	for _, name := range slices.Sorted(maps.Keys(r.Vars)) {
		if nearest := suggest.Nearest(name, unset); nearest != "" && !slices.Contains(asked, name) && !quoted()[name] {
			warnings = append(warnings, result.Warnf(result.WarnConfig, "no script read --var %s; did you mean %q?", name, nearest))
		}
	}
	return warnings
}
