package script

import (
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// The parameters that are filled by name when a test, a load or a server function is called.
const (
	ClientParam  = "client"
	RowParam     = "row"
	ContextParam = "ctx"
)

// Function is a function of a script whose parameters are filled by name.
type Function struct {
	*starlark.Function
	// filled names the parameters to fill. If leading is set, they are the first ones, in order.
	filled  []string
	leading bool
}

// Bind returns fn as a Function that may take the known parameters. Any other must have a default.
func Bind(fn *starlark.Function, known ...string) (*Function, error) {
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
			return nil, FailAt(fn, result.KindScript, "%s has a parameter %q that nothing fills", fn.Name(), name).
				WithHint(suggest.Hint(name, known, "parameters that mcpe2e can pass"))
		}
	}
	return bound, nil
}

// FailAt returns a failure that is positioned at the definition of fn.
func FailAt(fn *starlark.Function, kind result.Kind, format string, args ...any) *result.Failure {
	failure := result.Failf(kind, format, args...)
	failure.Position = result.Position{File: fn.Position().Filename(), Line: int(fn.Position().Line)}
	return failure
}

// Needs reports whether the function takes the parameter and has no default for it.
func (f *Function) Needs(param string) bool {
	for i := range f.NumParams() {
		if name, _ := f.Param(i); name == param {
			return f.Takes(param) && f.ParamDefault(i) == nil
		}
	}
	return false
}

// Takes reports whether the function takes the parameter. A nil function takes none.
func (f *Function) Takes(param string) bool { return f != nil && slices.Contains(f.filled, param) }

// CallBound calls f with the values that fill returns. A parameter whose value is nil keeps its default.
func (t *Thread) CallBound(f *Function, fill func(param string) (starlark.Value, error)) (starlark.Value, error) {
	args := make(starlark.Tuple, 0, len(f.filled))
	var kwargs []starlark.Tuple
	positional := f.leading
	for _, name := range f.filled {
		switch value, err := fill(name); {
		case err != nil:
			return nil, err
		case value == nil:
			positional = false
		case positional:
			args = append(args, value)
		default:
			kwargs = append(kwargs, starlark.Tuple{starlark.String(name), value})
		}
	}
	return t.Call(f.Function, args, kwargs)
}
