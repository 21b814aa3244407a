package host

import (
	"cmp"
	"os"
)

// StateDir is the folder where mcpe2e keeps history and tokens. It may not exist yet.
func StateDir() string { return cmp.Or(os.Getenv("MCPE2E_HOME"), ".mcpe2e") }
