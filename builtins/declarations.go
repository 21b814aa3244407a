package builtins

import (
	"mcpe2e/builtins/api"
	"mcpe2e/builtins/flow"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/script"
)

// declarations returns what script check holds scripts to.
func declarations() script.Declarations {
	names, types := api.Declarations(libraries)
	return script.Declarations{
		Names:      names,
		Parameters: map[string]*script.Declaration{script.ClientParam: types[mcp.ClientType.Name], script.ContextParam: types[flow.ContextType.Name]},
	}
}
