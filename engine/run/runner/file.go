package runner

import (
	"errors"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/snapshot"
	"mcpe2e/engine/script"
	"mcpe2e/engine/system/host"
)

// File is one test script in a run.
type File struct {
	Run    *Run
	Path   string
	Gate   *host.Gate
	Values Values

	index     int
	program   *script.Program
	names     func() map[string]bool
	snapshots *snapshot.File
	// owner holds what the top level and the fixtures opened.
	owner Owner

	// Only the top level writes these.
	defaults   TestOptions
	registered []registration
	// hasTests is set where the file defines any, selected or not.
	hasTests bool
	planned  int
	// fixtureUses numbers the fixtures of the run that have one name.
	fixtureUses map[string]int
	// fixtureGates holds the *host.Gate of each fixture of the run that the file has used.
	fixtureGates sync.Map

	topLevel *execution
	// exercised is set once the top level has called or loaded.
	exercised atomic.Bool
	remaining atomic.Int64
}

func newFile(run *Run, index int, path string, program *script.Program) *File {
	gate := run.newGate()
	return &File{Run: run, Path: path, Gate: gate, index: index, fixtureUses: map[string]int{}, program: program, names: sync.OnceValue(program.Names), snapshots: snapshot.For(path, gate, run.Masker)}
}

// topLevelTest describes the top level as a test, with the defaults that it has set so far.
func (f *File) topLevelTest() *result.Test {
	return &result.Test{ID: f.Path, Name: path.Base(f.Path), File: f.Path, Tags: f.defaults.Tags}
}

// unwanted reports whether filters leave out all that the file could hold.
func (f *File) unwanted() bool {
	return !f.program.MayDefineTests() && !f.Run.selector.Selects(f.topLevelTest())
}

func (f *File) stopsAtSideEffect() bool { return f.Run.definitionsOnly || f.unwanted() }

// evaluate runs the top level, and returns the globals that it got as far as defining.
func (f *File) evaluate(turn *turn) (globals starlark.StringDict, err error) {
	f.topLevel = newExecution(f, f.topLevelTest(), result.Slot{File: f.index}, turn)
	f.topLevel.topLevel = true
	f.topLevel.perform(DefaultTimeout, &f.owner, f.topLevel.newActor(), func(s *Scope) error {
		s.Place = InTopLevel
		globals, err = f.program.Exec(s.thread)
		return err
	})
	f.topLevel.pause()
	return globals, err
}

// start runs the top level, then queues the file's tests.
func (f *File) start(turn *turn) {
	var tests []*instance
	var plan *result.FilePlan
	if f.Run.Halted() == "" {
		if globals, err := f.evaluate(turn); err == nil {
			tests, plan = f.plan(globals)
		}
	}
	f.Run.stream.Emit(result.Event{Type: result.FilePlanned, Slot: &result.Slot{File: f.index}, Planned: len(tests), Plan: plan})
	if len(tests) == 0 {
		f.end()
		return
	}
	f.planned = len(tests)
	f.remaining.Store(int64(len(tests)))
	jobs := make([]job, len(tests))
	for i, test := range tests {
		jobs[i] = job{serial: test.definition.Serial, run: f.job(test, result.Slot{File: f.index, Test: i + 1})}
	}
	f.Run.scheduler.add(f.index, jobs...)
}

func (f *File) job(test *instance, slot result.Slot) func(*turn) {
	return func(turn *turn) {
		ended := test.run(slot, turn)
		f.snapshots.Settle(slot, ended)
		f.Run.report(slot, ended)
		if f.remaining.Add(-1) == 0 {
			f.end()
		}
	}
}

// end cleans up after the file's last test, and reports the top level where it is a test.
func (f *File) end() {
	if f.index < len(f.Run.Header.Files)-1 { // the last file ends after the fixtures of the run
		defer f.announceEnd()
	}
	top := f.topLevel
	if top == nil {
		return
	}
	top.endOwner(&f.owner)
	if _, left := errors.AsType[*stopped](top.err); left || f.unwanted() {
		return
	}
	test := f.topLevelTest()
	test.Outcome = top.outcome()
	f.saveSnapshots(test)
	test.BlockedTests = top.err != nil && test.Broken() && f.program.MayDefineTests()
	isTest := f.exercised.Load() || test.Checks > 0 || test.Status == result.Skipped
	if test.Error != nil || isTest && f.Run.selector.Selects(test) {
		f.Run.report(top.slot, test)
		return
	}
	if !isTest && !f.hasTests {
		f.Run.warn(result.Warnf(result.WarnScript, "%s holds no test: it has no def test_*, and its top level makes no call and no check", f.Path))
	}
	f.forwardOutput(test)
}

// forwardOutput reports the warnings and output of set-up code that is not reported as a test.
func (f *File) forwardOutput(test *result.Test) {
	for _, warning := range test.Warnings {
		f.Run.warn(result.Warnf(warning.Kind, "%s: %s", test.ID, warning.Message))
	}
	if len(test.Output) > 0 {
		f.Run.stream.Emit(result.Event{Type: result.Printed, Slot: &result.Slot{File: f.index}, Output: test.Output})
	}
}

func (f *File) announceEnd() {
	inputs, outputs := f.Gate.Touched()
	for gate := range f.fixtureGates.Range {
		read, written := gate.(*host.Gate).Touched()
		inputs, outputs = slices.Concat(inputs, read), slices.Concat(outputs, written)
	}
	inputs = slices.Concat(f.Run.compiler.Inputs(f.Path), inputs, f.Run.Directory.Inputs())
	f.Run.stream.Emit(result.Event{Type: result.FileEnded, Slot: &result.Slot{File: f.index}, Inputs: inputs, Outputs: outputs})
}
