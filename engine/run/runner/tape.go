package runner

import (
	"errors"
	"io/fs"

	"mcpe2e/engine/agent/recording"
	"mcpe2e/engine/result"
)

func (e *execution) tapePath() string {
	return recording.Path(e.file.Path, e.file.Run.Masker.Mask(e.test.Label()))
}

// tape gives the test's recording, or nil where the run neither records nor replays.
func (s *Scope) tape() (*recording.Tape, error) {
	run, state := s.File.Run, &s.test.agents
	switch {
	case !run.Agents.Record && !run.Agents.Replay:
		return nil, nil
	case s.UnderLoad || len(s.fixtures) > 0:
		return nil, result.Failf(result.KindConfig, "a recording belongs to one test, so a model in a load or a fixture cannot be recorded or replayed").
			WithHint("use agent.scripted there, or leave the test out with --skip-tag")
	}
	state.tapeOnce.Do(func() {
		if run.Agents.Record {
			state.tape = recording.New(run.Header.ID, run.Masker)
		} else {
			state.tape, state.tapeErr = s.test.loadTape()
		}
	})
	return state.tape, state.tapeErr
}

func (e *execution) loadTape() (tape *recording.Tape, err error) {
	const hint = "make it, with a model: --record"
	content, err := e.file.Gate.Read(e.tapePath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, result.Failf(result.KindConfig, "the test has no recording: %s", e.tapePath()).WithHint(hint)
	}
	if err == nil {
		tape, err = recording.Load(content, e.file.Run.Header.ID, e.file.Run.Masker)
	}
	if err != nil {
		return nil, result.Failf(result.KindConfig, "the recording %s cannot be read: %v", e.tapePath(), err).WithHint(hint)
	}
	return tape, nil
}

// saveTape keeps the first trial or attempt that passed, or else the last that a check or a judge failed.
func (e *execution) saveTape() {
	path, passes := e.tapePath(), &e.file.Run.agents.recorded
	if _, kept := passes.Load(path); kept {
		return
	}
	if e.failure == nil {
		passes.Store(path, true)
	} else if e.failure.Kind != result.KindAssertion && e.failure.Kind != result.KindJudge {
		e.record.Warn(result.Warnf(result.WarnConfig, "not recorded, since the test did not get to its verdict"))
		return
	}
	if err := e.file.Gate.Write(path, e.agents.tape.Encode()); err != nil {
		e.fail(result.AsFailure(err, result.KindConfig))
	}
}
