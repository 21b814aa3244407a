package runner

import "mcpe2e/engine/host"

// scriptReader gives the Starlark source of the script at a path.
func scriptReader(gate *host.Gate) func(path string) ([]byte, error) { return gate.Read }
