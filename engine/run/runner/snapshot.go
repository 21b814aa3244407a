package runner

import (
	"sync"

	"mcpe2e/engine/result"
	"mcpe2e/engine/run/snapshot"
)

// Snapshot returns the stored JSON that a value must match, and the value as it would be stored,
// with secrets hidden. Under --update-snapshots the value is stored if the test passes.
func (s *Scope) Snapshot(name string, value []byte) (stored, masked []byte, err error) {
	switch {
	case s.UnderLoad:
		return nil, nil, result.Failf(result.KindScript, "assert.snapshot cannot be used under load").WithHint("a snapshot belongs to one test; compare with assert.eq or assert.subset")
	case s.Place == InFixture:
		return nil, nil, s.Refuse("assert.snapshot")
	case name == "" && s.Place == InParallel:
		return nil, nil, s.Refuse("a snapshot with no name").WithHint("give each snapshot a different name: assert.snapshot(value, name = ...)")
	}
	if err := s.SideEffect("a snapshot"); err != nil {
		return nil, nil, err
	}
	if s.Place == InParallel || s.Run.compiler.Identify(s.thread).InLoop {
		s.test.watchUnchecked()
	}
	return s.test.snapshots.Match(snapshot.Request{Name: name, Value: value, Update: s.Run.UpdateSnapshots, Parallel: s.Place == InParallel})
}

// snapshotsInLoop is set in a test that has taken a snapshot in a loop.
type snapshotsInLoop struct{ once sync.Once }

// watchUnchecked makes a test that passes warn of the stored snapshots which it did not check. It is for
// loops over a server's items, where an item that is gone would otherwise take its check with it.
func (e *execution) watchUnchecked() {
	Value[snapshotsInLoop](&e.values).once.Do(func() {
		e.BeforeVerdict(func(failure *result.Failure) error {
			if err := e.snapshots.Unchecked(); err != nil && failure == nil {
				e.record.Warn(result.Warnf(result.WarnScript, "%v", err))
			}
			return nil
		})
	})
}

// StageUpdate edits a stored file, such as a contract, if the test passes.
func (s *Scope) StageUpdate(path, key string, edit snapshot.Edit) error {
	return s.test.snapshots.Stage(path, key, edit)
}

// Secrets returns where to record the source of a value that may be a secret. It is nil where threads run in no fixed order.
func (s *Scope) Secrets() *snapshot.Secrets {
	switch {
	case s.UnderLoad || s.Place == InParallel:
		return nil
	case s.Lifetime() == PerRun:
		return s.sharedFixture().ofRun.secrets
	case s.Lifetime() == PerFile:
		return s.test.snapshots.Fixture(s.sharedFixture().Fn.Function)
	default:
		return s.test.snapshots.Secrets()
	}
}

// MarkSnapshots returns a function that numbers unnamed snapshots from here again, so that each
// try of one check meets the same stored value.
func (s *Scope) MarkSnapshots() (rewind func()) {
	if s.UnderLoad || s.Place == InFixture || s.Place == InParallel {
		return func() {}
	}
	return s.test.snapshots.Mark()
}

// saveSnapshots writes what the file's tests updated, and lists the changes. A failure to write is the top level's.
func (f *File) saveSnapshots(top *result.Test) {
	changes, err := f.snapshots.Save()
	if len(changes) > 0 {
		f.Run.stream.Emit(result.Event{Type: result.Updated, Slot: &f.topLevel.slot, Output: changes})
	}
	switch {
	case err == nil:
	case top.Error != nil:
		f.Run.warn(result.Warnf(result.WarnScript, "%v", err))
	default:
		top.Status, top.Error = result.Errored, result.Failf(result.KindData, "%v", err)
		top.Error.Position = result.Position{File: f.Path}
	}
}
