package runner

import (
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// The parameters that the runner fills.
const (
	clientParam  = "client"
	rowParam     = "row"
	contextParam = "ctx"
)

// Function is a function of a script whose parameters are filled by name.
type Function struct {
	*starlark.Function
	// filled names the parameters to fill. Where leading is set they are the first ones, in order.
	filled  []string
	leading bool
}

// BindWorkflow prepares a test's or a mix's function, which may take client, row and ctx.
func BindWorkflow(fn *starlark.Function) (*Function, error) {
	return bind(fn, clientParam, rowParam, contextParam)
}

func bind(fn *starlark.Function, known ...string) (*Function, error) {
	named := fn.NumParams()
	if fn.HasVarargs() {
		named--
	}
	if fn.HasKwargs() {
		named--
	}
	bound := &Function{Function: fn, leading: true}
	for i := range named {
		name, _ := fn.Param(i)
		switch {
		case slices.Contains(known, name):
			bound.leading = bound.leading && i == len(bound.filled) && i < named-fn.NumKwonlyParams()
			bound.filled = append(bound.filled, name)
		case fn.ParamDefault(i) == nil:
			return nil, failAt(fn, result.KindScript, "%s has a parameter %q that nothing fills", fn.Name(), name).
				WithHint(suggest.Hint(name, known, "parameters filled by name"))
		}
	}
	return bound, nil
}

func failAt(fn *starlark.Function, kind result.Kind, format string, args ...any) *result.Failure {
	failure := result.Failf(kind, format, args...)
	failure.Position = result.Position{File: fn.Position().Filename(), Line: int(fn.Position().Line)}
	return failure
}

// needs says whether the function has the parameter, and no default for it.
func (f *Function) needs(param string) bool {
	for i := range f.NumParams() {
		if name, _ := f.Param(i); name == param {
			return f.takes(param) && f.ParamDefault(i) == nil
		}
	}
	return false
}

func (f *Function) takes(param string) bool { return f != nil && slices.Contains(f.filled, param) }

// call fills the parameters from the scope's actor.
func (f *Function) call(s *Scope) (starlark.Value, error) {
	args := make(starlark.Tuple, 0, len(f.filled))
	var kwargs []starlark.Tuple
	positional := f.leading
	for _, name := range f.filled {
		var value starlark.Value
		switch name {
		case clientParam:
			connection, err := s.Client()
			if err != nil {
				return nil, err
			}
			value = connection.Value
		case rowParam:
			value = s.Actor.Row
		default:
			value = s.Actor.contextValue()
		}
		switch {
		case value == nil:
			positional = false
		case positional:
			args = append(args, value)
		default:
			kwargs = append(kwargs, starlark.Tuple{starlark.String(name), value})
		}
	}
	return s.thread.Call(f.Function, args, kwargs)
}

// runWorkflow calls a test's or a mix's function. One that returns False meant that as a verdict.
func (f *Function) runWorkflow(s *Scope) error {
	returned, err := f.call(s)
	if returned == starlark.False {
		return failAt(f.Function, result.KindAssertion, "%s returned False", f.Name()).
			WithHint("assert.eq(got, want) and the other checks say what differed")
	}
	return err
}
