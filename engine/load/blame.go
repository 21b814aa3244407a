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
	first    atomic.Pointer[result.Failure]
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
	t.first.CompareAndSwap(nil, failure)
	return t.proven.Load() || t.unproven.Add(1) < mostUnproven
}

// brokenScript gives the script error of a group that never succeeded, which no rule excuses.
func (r *run) brokenScript() *result.Failure {
	for i := range r.records {
		if t := &r.records[i]; !t.proven.Load() && t.first.Load() != nil {
			return t.first.Load()
		}
	}
	return nil
}
