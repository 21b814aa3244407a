package load

import (
	"sync/atomic"

	"mcpe2e/engine/result"
)

// mostUnproven is how many script errors a group may have before its first success.
const mostUnproven = 20

// trackRecord tells a script that is broken from one that tripped over an odd answer, as items[0]
// does over an empty list. The second kind has shown, or soon shows, that it can succeed.
type trackRecord struct {
	proven   atomic.Bool
	unproven atomic.Int64
}

func (t *trackRecord) succeed() {
	if !t.proven.Load() {
		t.proven.Store(true)
	}
}

// mayBlameAnswer says whether a failure is a script error that counts as one failed iteration, for now.
func (t *trackRecord) mayBlameAnswer(failure *result.Failure) bool {
	if failure.Kind != result.KindScript || failure.Call == nil {
		return false
	}
	return t.proven.Load() || t.unproven.Add(1) < mostUnproven
}

// proven says of each group whether it has succeeded.
func (r *run) proven() []bool {
	proven := make([]bool, len(r.records))
	for i := range proven {
		proven[i] = r.records[i].proven.Load()
	}
	return proven
}

// brokenScript gives the script error of a group that never succeeded, which no rule excuses.
func (j *judge) brokenScript(proven []bool) *result.Failure {
	for i, group := range j.plan.Groups {
		if slips := j.total.groups[group.Name].samples[result.KindScript]; !proven[i] && len(slips) > 0 {
			return slips[0]
		}
	}
	return nil
}
