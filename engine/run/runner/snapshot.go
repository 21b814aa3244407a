package runner

import (
	"strconv"

	"mcpe2e/engine/result"
)

// Snapshot gives the stored JSON that a value must match, and the value as it would be stored,
// with secrets masked. Under --update-snapshots it stores the value first.
func (s *Scope) Snapshot(name string, value []byte) (stored, masked []byte, err error) {
	switch {
	case s.UnderLoad:
		return nil, nil, result.Failf(result.KindScript, "assert.snapshot cannot be used under load").WithHint("a snapshot belongs to one test; compare with assert.eq or assert.subset")
	case s.Place == InFixture:
		return nil, nil, s.Refuse("assert.snapshot")
	case name == "" && s.Place == InParallel:
		return nil, nil, s.Refuse("a snapshot with no name").WithHint("give each its own: assert.snapshot(value, name = ...)")
	case name == "":
		s.test.snapshotCount++
		name = strconv.Itoa(s.test.snapshotCount)
	}
	if err := s.SideEffect("a snapshot"); err != nil {
		return nil, nil, err
	}
	run := s.File.Run
	key := run.Masker.Mask(s.test.test.Label() + " / " + name)
	masked = run.Masker.MaskJSON(value)
	stored, err = s.File.snapshots.Match(key, masked, run.UpdateSnapshots)
	return stored, masked, err
}

// MarkSnapshots gives a function that numbers unnamed snapshots from here again, so that each
// try of one check meets the same stored value.
func (s *Scope) MarkSnapshots() (rewind func()) {
	if s.UnderLoad || s.Place == InFixture || s.Place == InParallel {
		return func() {}
	}
	count := s.test.snapshotCount
	return func() { s.test.snapshotCount = count }
}
