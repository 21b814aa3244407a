package mcp

import "mcpe2e/builtins/api"

// Questions is the library of answers to what servers ask.
var Questions = api.Library{Title: "Answering a server"}
