package api

import "mcpe2e/engine/run/runner"

// LooksForSlips says whether a builtin should spend time on looking for a misspelt name. Under load
// only a sample of each user's iterations does: a slip repeats, and the other iterations cost nothing.
// The period is a prime, so that it does not keep step with a script's own cycle.
func LooksForSlips(s *runner.Scope) bool {
	return !s.UnderLoad || s.Actor.Iteration < 4 || s.Actor.Iteration%61 == 0
}
