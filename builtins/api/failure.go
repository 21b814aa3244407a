package api

import (
	"fmt"

	"go.starlark.net/starlark"

	"mcpe2e/engine/result"
)

// Error is a failure that a script has in hand.
var Error = &Type[*result.Failure]{
	Name: "error",
	Doc:  "A failure that the script caught, with `check = False` or `assert.fails`.",
	Fields: []Field[*result.Failure]{
		Plain("kind", "Such as `\"tool_error\"`, `\"rpc_error\"` or `\"timeout\"`.", func(f *result.Failure) starlark.String { return starlark.String(f.Kind) }),
		Plain("message", "What went wrong. For a tool or JSON-RPC error, this is the server's own message.", func(f *result.Failure) starlark.String { return starlark.String(f.Message) }),
		Plain("code", "The JSON-RPC error code or the HTTP status, or None if there is neither.", func(f *result.Failure) starlark.Value {
			if f.Code == 0 && f.Kind != result.KindRPCError {
				return starlark.None
			}
			return starlark.MakeInt(f.Code)
		}),
	},
	Show: func(f *result.Failure) string { return fmt.Sprintf("%s: %s", f.Kind, f.Message) },
}
