package assert

import "mcpe2e/builtins/api"

// agentChecks are the checks on what an agent called.
var agentChecks []*api.Func
