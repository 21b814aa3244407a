package mcp

import (
	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
)

// ReplyOf reads an argument that must be a result.
func ReplyOf(a api.Arg) wire.Reply { return resultType.Of(a).Reply }
