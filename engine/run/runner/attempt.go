package runner

import (
	"cmp"
	"slices"

	"mcpe2e/engine/result"
)

// MostRepeats bounds a test's trials, and its retries.
const MostRepeats = 1000

// run executes the instance, with its trials or retries, and returns its result.
func (i *instance) run(slot result.Slot, turn *turn) *result.Test {
	d, run, test := i.definition, i.definition.file.Run, i.describe()
	skip := cmp.Or(d.Skip, run.Halted())
	if skip == "" {
		run.stream.Emit(result.Event{Type: result.TestStarted, Slot: &slot, TestID: test.ID})
	}
	defer test.SettleVariant(d.Quarantine)
	once := func(trial int, shared *pool, mayStillPass bool) result.Outcome {
		e := newExecution(d.file, test, slot, turn)
		e.declared, e.model, e.variant, e.trial, e.mayStillPass = &d.TestOptions, i.model, i.variant, trial, mayStillPass
		return i.attempt(e, shared, skip)
	}

	defer func() {
		if d.fn != nil && slices.ContainsFunc(test.Outcomes(), func(o result.Outcome) bool { return o.Error != nil }) {
			test.Evaluates = run.planner.Evaluates(d.fn)
		}
	}()

	if trials := d.Trials; trials > 1 && skip == "" && d.err == nil {
		var outcomes []result.Outcome
		required := *cmp.Or(d.PassRate, new(1.0))
		for len(outcomes) < trials && !endsTrials(outcomes) && run.ctx.Err() == nil {
			outcomes = append(outcomes, once(len(outcomes)+1, nil, result.SurvivesFailure(outcomes, trials, required)))
		}
		test.SetTrials(outcomes, trials, required)
		return test
	}

	test.Outcome = once(1, i.pool, d.Retries > 0)
	// A retry gets a connection of its own, so that it does not inherit what went wrong.
	for len(test.Attempts) < d.Retries && test.Error != nil && d.err == nil && run.Halted() == "" {
		test.Attempts = append(test.Attempts, test.Outcome)
		test.Outcome = once(1, nil, len(test.Attempts) < d.Retries)
	}
	if len(test.Attempts) > 0 && test.Status == result.Skipped {
		last := len(test.Attempts) - 1
		test.Outcome, test.Attempts = test.Attempts[last], test.Attempts[:last] // a skip does not undo a failure
	}
	test.Flaky = len(test.Attempts) > 0 && test.Status == result.Passed
	return test
}

// endsTrials reports whether further trials would only repeat the first: it was skipped, or wrongly set up.
func endsTrials(outcomes []result.Outcome) bool {
	if len(outcomes) == 0 {
		return false
	}
	first := outcomes[0]
	return first.Status == result.Skipped || first.Error != nil && slices.Contains([]result.Kind{result.KindConfig, result.KindData, result.KindSpawn}, first.Error.Kind)
}

// attempt runs the function once. shared is where its connection may come from, or nil for a fresh one.
func (i *instance) attempt(e *execution, shared *pool, skip string) result.Outcome {
	d, actor := i.definition, e.newActor()
	actor.Server, actor.Row = i.pool.server, i.row
	if d.Fresh {
		shared = nil
	}
	var owner Owner
	lease := lease{pool: shared, owner: &owner}
	actor.Connect = lease.connect
	e.perform(d.Timeout, &owner, actor, func(s *Scope) error {
		switch {
		case skip != "":
			return &Skip{Reason: skip}
		case d.err != nil:
			return d.err
		case s.Run.Replayer != nil:
			s.Run.Replayer.Record(s)
		}
		return s.RunWorkflow(d.workflow)
	})
	e.pause()
	e.endOwner(&owner)
	for _, last := range lease.release() {
		e.endOwner(last)
	}
	outcome := e.outcome()
	if replayer := d.file.Run.Replayer; replayer != nil && outcome.Status == result.Passed {
		replayer.Replay(e.scope, i.rerun(e))
	}
	return outcome
}
