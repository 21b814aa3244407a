package script

import (
	"slices"

	"go.starlark.net/starlark"
)

// loadBuiltins are those that run a load. A test that can reach one runs alone from its start,
// or another test could undo its set-up while it waited for its load's turn.
var loadBuiltins = []string{"load", "load_test", "capacity", "scenarios"}

// MayLoad reports whether code that starts from these frozen values could run a load.
// spelt holds the Names of their program, which spares most tests the search.
func MayLoad(spelt map[string]bool, values []starlark.Value) bool {
	return slices.ContainsFunc(loadBuiltins, func(name string) bool { return spelt[name] && Reaches(name, values...) })
}

// IsOneLoadTest reports whether the file's top level is its only test, and could run a load.
func (p *Program) IsOneLoadTest() bool {
	return p != nil && !p.MayDefineTests() && slices.ContainsFunc(loadBuiltins, p.uses)
}
