package runner

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/selection"
	"mcpe2e/engine/run/snapshot"
	"mcpe2e/engine/script"
)

// runFixture is a fixture that all the files of a run share. Each test file runs its imports anew, and so has its
// own copy of the function. The copies are matched by their module and their order there, and the first to be used runs.
type runFixture struct {
	memo
	// test describes the fixture in the report, where it appears only if it fails.
	test    result.Test
	secrets *snapshot.Secrets

	// setUp and globals are set by the copy that runs.
	setUp   *execution
	globals []script.Digest
}

// runFixtures holds those that have been declared, by id, and those that have been made, in that order.
type runFixtures struct {
	mu       sync.Mutex
	declared map[string]*runFixture
	made     []*runFixture
}

// declareRunFixture returns the next fixture of the run that the top level of module declares.
func (f *File) declareRunFixture(module string, fn *starlark.Function) *runFixture {
	id := selection.Numbered(module+"::fixture "+fn.Name(), f.fixtureUses)
	all := &f.Run.fixtures
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.declared[id] == nil {
		name := id[len(module+"::"):]
		all.declared[id] = &runFixture{memo: memo{done: make(chan struct{})}, test: result.Test{ID: id, Name: name, File: module}, secrets: snapshot.NewSecrets(name)}
	}
	return all.declared[id]
}

func (r *runFixture) value(s *Scope, own *Fixture) (starlark.Value, error) {
	if err := s.SideEffect("the fixture " + own.Fn.Name()); err != nil {
		return nil, err
	}
	value, err := r.get(s, func() (starlark.Value, error) { return r.make(s, own) })
	if s.Ctx.Err() == nil {
		own.compared.Do(func() { r.noteUse(s, own) })
	}
	return value, err
}

// make runs the function as if it were the top level of a script of its own, so that
// nothing about it depends on which test came first, but for the length of the timeout.
func (r *runFixture) make(user *Scope, own *Fixture) (value starlark.Value, _ error) {
	file := newFile(user.Run, user.File.index, user.File.Path, user.File.program)
	e := newExecution(file, &r.test, user.test.slot, nil)
	file.topLevel, r.setUp, r.globals = e, e, script.Digests(own.Fn.Function)
	e.topLevel, e.declared.Servers = true, slices.Concat(user.test.declared.Servers, user.File.defaults.Servers)
	e.perform(max(user.test.clock.Limit(), DefaultTimeout), &file.owner, e.newActor(), func(s *Scope) (err error) {
		s.fixtures = user.fixtures
		value, err = own.make(s.Fork(s.Ctx, InFixture))
		return err
	})
	all := &user.Run.fixtures
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.made = append(all.made, r); e.failure == nil {
		return value, e.err
	}
	// Someone at a prompt cannot wait for the report. A session has none, so there the failure is told only now.
	if cause := e.failure; user.File.Path == InputName {
		e.failure = nil
		return nil, &FixtureFailure{cause}
	} else if e.debugger().Pause != nil {
		return nil, &FixtureFailure{new(*cause)}
	}
	return nil, result.Failf(e.failure.Kind, "the fixture %s failed", own.Fn.Name()).WithHint("the cause is reported once, as " + r.test.ID)
}

// noteUse makes the fixture's files inputs of its user's file, and warns if that file's copy of the function would have done something else.
func (r *runFixture) noteUse(s *Scope, own *Fixture) {
	s.File.fixtureGates.Store(r.setUp.file.Gate, true)
	for i, global := range script.Digests(own.Fn.Function) {
		if i >= len(r.globals) || global != r.globals[i] {
			s.Run.warn(result.Warnf(result.WarnScript, "%s runs once, but the value of %s differs from file to file; work it out in the fixture, and return it", r.test.ID, global.Name))
			return
		}
	}
}

// end cleans up, last made first, and reports the fixtures that failed after the tests of the last file.
func (all *runFixtures) end(last *File) {
	// A clean-up may use a fixture that has not been made yet.
	for r, more := pop(&all.mu, &all.made); more; r, more = pop(&all.mu, &all.made) {
		r.setUp.endOwner(&r.setUp.file.owner)
	}
	slot := result.Slot{File: last.index, Test: last.planned}
	for _, id := range slices.Sorted(maps.Keys(all.declared)) {
		r := all.declared[id]
		if r.setUp == nil {
			continue
		}
		_, skipped := errors.AsType[*Skip](r.setUp.err)
		if r.test.Outcome = r.setUp.outcome(); r.test.Error == nil {
			last.forwardOutput(&r.test)
			continue
		}
		slot.Test++
		r.test.BlockedTests = r.setUp.err != nil && !skipped
		last.Run.report(slot, &r.test)
	}
}
