package runner

import (
	"maps"
	"slices"
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// Var gives the value of a --var.
func (r *Run) Var(name string) (value string, set bool) {
	r.varsAsked.add(name)
	value, set = r.Vars[name]
	return value, set
}

// misspeltVars warns of a --var that nothing read, where a script went without one of a like name.
// Being unread is not enough: the script that reads it may be among other paths.
func (r *Run) misspeltVars(files []*File) (warnings []result.Warning) {
	asked := r.varsAsked.sorted()
	unset := slices.DeleteFunc(slices.Clone(asked), func(name string) bool { _, set := r.Vars[name]; return set })
	for _, name := range slices.Sorted(maps.Keys(r.Vars)) {
		if nearest := suggest.Nearest(name, unset); nearest != "" && !slices.Contains(asked, name) && !anyQuotes(files, name) {
			warnings = append(warnings, result.Warnf(result.WarnConfig, "no script read --var %s; did you mean %q?", name, nearest))
		}
	}
	return warnings
}

// nameSet is safe for concurrent use, and takes no lock for a name that it has.
type nameSet struct{ names sync.Map }

func (s *nameSet) add(name string) {
	if _, has := s.names.Load(name); !has {
		s.names.Store(name, struct{}{})
	}
}

func (s *nameSet) sorted() (names []string) {
	for name := range s.names.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}
