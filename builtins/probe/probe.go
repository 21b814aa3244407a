// Package probe gives the stdlib's suites what Starlark cannot do by itself.
package probe

import "mcpe2e/builtins/api"

// Library holds the probe module.
var Library = api.Library{Title: "Probes"}
