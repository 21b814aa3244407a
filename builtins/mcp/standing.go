package mcp

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script/jsonvalue"
)

const standingParams = "elicit = None, sampling = None, roots = None"

// standingOf gives nil where the call has none of standingParams.
func standingOf(c *api.Call) *servers.Standing {
	plan, sampling, roots := c.Arg("elicit"), c.Arg("sampling"), c.Arg("roots")
	if countGiven(plan, sampling, roots) == 0 {
		return nil
	}
	standing := &servers.Standing{NoElicitation: plan.Value == starlark.False, Sampling: sampling.Callable()}
	if !standing.NoElicitation {
		standing.Plan = PlanOf(plan)
	}
	if roots.Given() {
		roots.Abort(c.Scope.RefuseIfConfined("give a server roots"))
		standing.Roots = []wire.Root{}
	}
	for _, root := range roots.List() {
		standing.Roots = append(standing.Roots, readRoot(roots.Part(root)))
	}
	return standing
}

// readRoot reads a path, a URI, or a dict of uri and name.
func readRoot(a api.Arg) (root wire.Root) {
	if _, isDict := a.Value.(starlark.IterableMapping); isDict {
		fields := a.WordMap()
		if root = (wire.Root{URI: fields["uri"], Name: fields["name"]}); root.URI == "" {
			a.Fail(`a root's dict needs a "uri"`)
		}
		return root
	}
	if strings.Contains(a.Text(), "://") {
		return wire.Root{URI: a.Text()}
	}
	folder, err := filepath.Abs(a.Path())
	a.Abort(err)
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(folder), "/")}
	return wire.Root{URI: address.String(), Name: filepath.Base(folder)}
}

// sample has a function answer a request for sampling, with text or with the members of the result.
func sample(ctx context.Context, caller *caller, function starlark.Callable, params []byte) ([]byte, error) {
	request, err := api.FromJSON(params)
	if err != nil {
		return nil, err
	}
	returned, err := caller.Call(ctx, function, request)
	if err != nil {
		return nil, err
	}
	answer := api.Dict(starlark.StringDict{"role": starlark.String("assistant"), "model": starlark.String("mcpe2e"), "stopReason": starlark.String("endTurn")})
	switch returned := returned.(type) {
	case starlark.String:
		answer = answer.Union(api.Dict(starlark.StringDict{"content": api.Dict(starlark.StringDict{"type": starlark.String("text"), "text": returned})}))
	case *starlark.Dict:
		answer = answer.Union(returned)
	}
	if _, found, _ := answer.Get(starlark.String("content")); !found {
		return nil, result.Failf(result.KindScript, `%s returned %s, want text or a dict with "content"`, function.Name(), api.Describe(returned))
	}
	encoded, err := jsonvalue.Append(nil, answer)
	if err != nil {
		return nil, result.Failf(result.KindScript, "what %s returned: %v", function.Name(), err)
	}
	return encoded, nil
}
