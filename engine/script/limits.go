package script

import (
	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
	"mcpe2e/engine/script/jsonvalue"
)

const maxRange = 10_000_000

// Range is Starlark's range with a cap on its length. Builtins such as list and max cannot be
// interrupted, so a huge range would outlast any timeout, or exhaust memory in one step.
var Range = starlark.NewBuiltin("range", func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	numbers, err := uncappedRange.CallInternal(thread, args, kwargs)
	if err != nil {
		return nil, err
	}
	if length := starlark.Len(numbers); length > maxRange || length < 0 { // Negative where it overflowed.
		return nil, result.Failf(result.KindScript, "%s has more than %d elements", numbers, maxRange).
			WithHint("count in a while loop instead")
	}
	return numbers, nil
})

var uncappedRange = starlark.Universe["range"].(*starlark.Builtin)

func init() {
	// The deepest JSON must compare, even inside a few containers of the script's own.
	starlark.CompareLimit = jsonvalue.MaxDepth + 50
}
