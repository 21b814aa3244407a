package agents

import (
	"errors"
	"io/fs"

	"mcpe2e/engine/agent/recording"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
)

func tapePath(s *runner.Scope) string {
	return recording.Path(s.File.Path, s.Run.Masker.Mask(s.Test().Label()))
}

// tapeOf returns the test's recording, or nil where the run neither records nor replays.
func tapeOf(s *runner.Scope) (*recording.Tape, error) {
	options, state := OptionsOf(s), runner.Value[testState](s.Test().Values())
	switch {
	case !options.Record && !options.Replay:
		return nil, nil
	case s.UnderLoad || s.Lifetime() != runner.PerTest:
		return nil, result.Failf(result.KindConfig, "a recording belongs to one test, so a model in a load or a fixture cannot be recorded or replayed").
			WithHint("use agent.scripted there, or leave the test out with --skip-tag")
	}
	state.tapeOnce.Do(func() {
		if options.Record {
			state.tape = recording.New(s.Run.Header.ID, s.Run.Masker)
			s.Test().BeforeVerdict(func(failure *result.Failure) error { return saveTape(s, state.tape, failure) })
		} else if state.tape, state.tapeErr = loadTape(s); state.tapeErr == nil && options.Rejudge {
			state.rejudged = recording.New(s.Run.Header.ID, s.Run.Masker)
			s.Test().BeforeVerdict(func(failure *result.Failure) error { return saveRejudged(s, state, failure) })
		} else if state.tapeErr == nil {
			s.Test().BeforeVerdict(func(failure *result.Failure) error {
				if failure == nil && state.tape.Unused() {
					s.Test().Recorder().Warn(result.Warnf(result.WarnConfig, "%s holds more than the test now asks; --record it again", tapePath(s)))
				}
				return nil
			})
		}
	})
	return state.tape, state.tapeErr
}

func loadTape(s *runner.Scope) (tape *recording.Tape, err error) {
	const hint = "record it by running once with --record and a model"
	content, err := s.File.Gate.Read(tapePath(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, result.Failf(result.KindConfig, "the test has no recording: %s", tapePath(s)).WithHint(hint)
	}
	if err == nil {
		tape, err = recording.Load(content, s.Run.Header.ID, s.Run.Masker)
	}
	if err != nil {
		return nil, result.Failf(result.KindConfig, "the recording %s cannot be read: %v", tapePath(s), err).WithHint(hint)
	}
	return tape, nil
}

// saveTape keeps the first trial or attempt that passed, or else the last that a check or a judge failed.
func saveTape(s *runner.Scope, tape *recording.Tape, failure *result.Failure) error {
	path, passes := tapePath(s), &stateOf(s).recorded
	if _, kept := passes.Load(path); kept {
		return nil
	}
	if failure == nil {
		passes.Store(path, true)
	} else if !worthRecording(s, failure) {
		s.Test().Recorder().Warn(result.Warnf(result.WarnConfig, "not recorded, since the test did not get to its verdict"))
		return nil
	}
	return s.File.Gate.Write(path, tape.Encode())
}

// worthRecording reports whether a failed test's conversations are kept. On a variant, any failure but an error is a result of the
// experiment, such as an index into calls that were not made, and the lack of its recording would be an error in every replay.
func worthRecording(s *runner.Scope, failure *result.Failure) bool {
	return failure.Kind == result.KindAssertion || failure.Kind == result.KindJudge || s.Test().Variant() != nil && failure.Kind.Status() == result.Failed
}

// rejudgedTape returns the recording that replaces the test's under Rejudge, and otherwise nil. tapeOf must have succeeded.
func rejudgedTape(s *runner.Scope) *recording.Tape {
	return runner.Value[testState](s.Test().Values()).rejudged
}

// saveRejudged replaces a recording, unless that would lose a part of its conversations, which only a model could make again.
func saveRejudged(s *runner.Scope, state *testState, failure *result.Failure) error {
	switch {
	case !state.rejudged.Judged():
		return nil
	case state.tape.Unfinished() || failure != nil && failure.Kind != result.KindJudge:
		s.Test().Recorder().Warn(result.Warnf(result.WarnConfig, "%s is unchanged, since the test did not get to the end of it", tapePath(s)))
		return nil
	}
	return saveTape(s, state.rejudged, failure)
}
