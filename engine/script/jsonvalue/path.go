package jsonvalue

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

const longestPath = 200

// pathError says where in a value Append failed. The path is gathered on the way out,
// so that a value that can be written pays nothing for it.
type pathError struct {
	cause error
	// steps run from the value at fault outwards.
	steps []step
}

type step struct{ container, key starlark.Value }

func within(container, key starlark.Value, err error) error {
	located, ok := errors.AsType[*pathError](err)
	if !ok {
		located = &pathError{cause: err}
	}
	located.steps = append(located.steps, step{container, key})
	return located
}

func (e *pathError) Unwrap() error { return e.cause }

func (e *pathError) Error() string {
	var path strings.Builder
	var outer ancestors
	cause := e.cause
	for _, step := range slices.Backward(e.steps) {
		if outer.include(step.container) {
			cause = errCycle
			break
		}
		outer = append(outer, step.container)
		if _, ok := step.container.(Record); ok {
			path.WriteString("." + string(step.key.(starlark.String)))
		} else {
			path.WriteString("[" + step.key.String() + "]")
		}
	}
	return fmt.Sprintf("at %s: %v", result.Shorten(path.String(), longestPath), cause)
}

// ancestors are the containers that a value stands in.
type ancestors []starlark.Value

// include reports whether v stands in itself. Every cycle passes through a list or a dict.
func (a ancestors) include(v starlark.Value) bool {
	switch v.(type) {
	case *starlark.List, *starlark.Dict:
		return slices.Contains(a, v)
	}
	return false
}
