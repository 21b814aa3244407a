package api

import (
	"fmt"

	"go.starlark.net/starlark"

	"mcpe2e/engine/run/mutation"
)

// onTape runs the builtin as the tape decides.
func (c *Call) onTape(tape *mutation.Tape, run func(*Call) (starlark.Value, error)) (starlark.Value, error) {
	return tape.Builtin(c.Scope, c.signature.name, c.Key, func() (starlark.Value, error) { return run(c) })
}

// Key returns the builtin's name and arguments as text, by which a replay finds the call in its recording.
func (c *Call) Key() string { return fmt.Sprint(c.signature.name, c.values, c.Rest, c.RestKeywords) }
