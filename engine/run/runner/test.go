package runner

import (
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/record"
)

// Test is what builtins see of the running test, or of a file's top level. Each trial and retry has its own.
type Test interface {
	// ID returns the test's id, and Label the part of it that follows the file.
	ID() string
	Label() string
	// TopLevel reports whether this is a file's top level.
	TopLevel() bool
	// Models returns all the models that the script names for the test, and the one that this execution runs on.
	Models() (named []Model, own Model)
	// Variant returns nil for a test that runs unchanged.
	Variant() Variant
	// Elapsed returns the time since the test began.
	Elapsed() time.Duration
	// Values holds other packages' state for this execution.
	Values() *Values
	// Recorder returns the test's own recorder, which is not the scope's under load.
	Recorder() record.Recorder
	// Edit changes the test's outcome under its lock. It does nothing once the outcome has been reported.
	Edit(func(*result.Outcome))
	// Emit sends an event about the test.
	Emit(result.Event)
	// Alone runs fn while no other test runs, and does not count its time against the test's timeout.
	Alone(fn func())
	// BeforeVerdict registers fn to run after the clean-ups, unless the test was skipped.
	// fn gets the test's failure, or nil, and fails the test by returning an error.
	BeforeVerdict(fn func(*result.Failure) error)
}

func (e *execution) ID() string                        { return e.test.ID }
func (e *execution) Label() string                     { return e.test.Label() }
func (e *execution) TopLevel() bool                    { return e.topLevel }
func (e *execution) Variant() Variant                  { return e.variant }
func (e *execution) Elapsed() time.Duration            { return time.Since(e.record.Start) }
func (e *execution) Values() *Values                   { return &e.values }
func (e *execution) Recorder() record.Recorder         { return e.record }
func (e *execution) Edit(change func(*result.Outcome)) { e.record.Edit(change) }
func (e *execution) Alone(fn func())                   { e.clock.Uncounted(func() { e.turn.runAlone(fn) }) }

func (e *execution) Models() (named []Model, own Model) {
	if e.topLevel {
		return e.file.defaults.Models, nil
	}
	return e.declared.Models, e.model
}

func (e *execution) Emit(event result.Event) {
	event.Slot, event.TestID = &e.slot, e.test.ID
	e.file.Run.stream.Emit(event)
}

func (e *execution) BeforeVerdict(fn func(*result.Failure) error) {
	e.record.Edit(func(*result.Outcome) { e.beforeVerdict = append(e.beforeVerdict, fn) })
}

// Test returns the test that the scope works for.
func (s *Scope) Test() Test { return s.test }
