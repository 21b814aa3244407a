package runner

import (
	"go.starlark.net/starlark"

	"mcpe2e/engine/script"
)

// BindWorkflow prepares the function of a test or a load, which may take client, row and ctx.
func BindWorkflow(fn *starlark.Function) (*script.Function, error) {
	return script.Bind(fn, script.ClientParam, script.RowParam, script.ContextParam)
}

// callBound calls f with its parameters filled from the scope's actor.
func (s *Scope) callBound(f *script.Function) (starlark.Value, error) {
	return s.thread.CallBound(f, func(param string) (starlark.Value, error) {
		switch param {
		case script.ClientParam:
			connection, err := s.Client()
			if err != nil {
				return nil, err
			}
			return connection.Value, nil
		case script.RowParam:
			return s.Actor.Row, nil
		default:
			return s.Actor.contextValue(), nil
		}
	})
}

// RunWorkflow calls the function of a test or a load. It fails if the function returns a failure.
// That of a load may return a failed result, since check = False is how a load tolerates an error.
func (s *Scope) RunWorkflow(f *script.Function) error {
	returned, err := s.callBound(f)
	var verdicts []string
	if _, isDict := returned.(*starlark.Dict); s.UnderLoad && !isDict {
		verdicts = script.FalseIn(returned)
	} else {
		verdicts = script.FailureIn(returned, s.Checks)
	}
	if verdicts != nil {
		return script.Returned(f.Function, verdicts)
	}
	return err
}
