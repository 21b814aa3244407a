package runner

import (
	"mcpe2e/engine/author/suite"
	"mcpe2e/engine/system/host"
)

// scriptReader gives the Starlark source of the script at a path.
func scriptReader(gate *host.Gate) func(path string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		raw, err := gate.Read(path)
		if err != nil || !suite.Is(path) {
			return raw, err
		}
		return suite.Script(path, raw)
	}
}
