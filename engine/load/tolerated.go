package load

import (
	"maps"
	"slices"

	"mcpe2e/engine/result"
)

// A tool's tolerated errors are worth a warning from this share of its calls, and this count.
const (
	highToleratedShare = 0.1
	fewestTolerated    = 5
)

func (r Rule) isOnTolerated() bool {
	return r.metric == metricToleratedRate || r.metric == metricToleratedErrors
}

// toleratedWarnings name the tools that often failed where error_rate cannot see it, unless a rule covers those errors.
func (j *judge) toleratedWarnings() (warnings []result.Warning) {
	covered := func(scope string) bool {
		return slices.ContainsFunc(j.plan.Rules, func(rule Rule) bool { return rule.isOnTolerated() && rule.Scope == scope })
	}
	uncovered := func(group Group) bool {
		return j.total.groups[group.Name].tolerated > 0 && !covered(scopeGroup+":"+group.Name)
	}
	if covered(scopeAll) || !slices.ContainsFunc(j.plan.Groups, uncovered) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(j.total.tools)) {
		t := j.total.tools[name]
		if t.tolerated >= fewestTolerated && float64(t.tolerated) >= highToleratedShare*float64(t.count) && !covered(scopeTool+":"+name) {
			warnings = addWarnings(warnings, loadWarning(`%d of %d calls of %q failed and were tolerated, so error_rate leaves them out; add a rule such as "tolerated_rate < 5%%"`,
				t.tolerated, t.count, name))
		}
	}
	return warnings
}
