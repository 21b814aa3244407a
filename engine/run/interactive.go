package run

import "mcpe2e/engine/run/runner"

// Interactive returns a run that has no scripts, for a runner.Session. Its error is a mistake in the Spec.
func (s Spec) Interactive(program *Program) (*runner.Run, error) {
	s.Script = runner.InputName
	options, err := s.Options(program)
	if err != nil {
		return nil, err
	}
	return runner.New(options.Options)
}
