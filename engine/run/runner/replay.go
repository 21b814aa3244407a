package runner

import (
	"time"

	"mcpe2e/engine/result"
)

// Replayer records each test, and may execute it again once it has passed. Both methods get the test's own scope.
type Replayer interface {
	Record(*Scope)
	Replay(*Scope, Rerun)
}

// Rerun executes a test's function through around, then its clean-ups, and reports nothing. around must set the actor's Connect.
type Rerun func(timeout time.Duration, around func(s *Scope, body func() error) error) *result.Failure

func (i *instance) rerun(first *execution) Rerun {
	return func(timeout time.Duration, around func(*Scope, func() error) error) *result.Failure {
		e, owner := newExecution(first.file, first.test, first.slot, first.turn), new(Owner)
		e.declared, e.model, e.trial = first.declared, first.model, first.trial
		actor := e.newActor()
		actor.Server, actor.Row = i.pool.server, i.row
		e.perform(timeout, owner, actor, func(s *Scope) error {
			return around(s, func() error { return s.RunWorkflow(i.definition.workflow) })
		})
		e.endOwner(owner)
		return e.failure
	}
}
