package agent

import (
	"fmt"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/agents"
)

type run = *agents.Run

// RunType is what agent.ask gives.
var RunType = &api.Type[run]{
	Name: "run",
	Doc:  "What an agent did, from its prompt to its answer.",
	Fields: []api.Field[run]{
		api.Plain("text", "The last answer.", func(r run) starlark.String { return starlark.String(r.Text()) }),
		api.Plain("calls", "The calls that crossed the wire, in order.", func(r run) *starlark.List { return api.List(r.Calls(), callType.New) }),
		api.Plain("steps", "How many replies the model gave.", func(r run) starlark.Int { return starlark.MakeInt(r.Replies()) }),
		api.Plain("usage", "A struct of `input_tokens`, `output_tokens`, `cached_tokens` and `total_tokens`.", usageOf),
		api.Plain("duration_ms", "How long it took.", func(r run) starlark.Float { return starlark.Float(result.Ms(r.Duration)) }),
	},
	Show: func(r run) string {
		return fmt.Sprintf("<run of %d calls: %q>", len(r.Calls()), result.Shorten(r.Text(), 200))
	},
}

func usageOf(r run) starlark.Value {
	usage := r.Usage()
	return api.Struct(starlark.StringDict{
		"input_tokens": starlark.MakeInt64(usage.Input), "output_tokens": starlark.MakeInt64(usage.Output),
		"cached_tokens": starlark.MakeInt64(usage.Cached), "total_tokens": starlark.MakeInt64(usage.Total()),
	})
}

var callType = &api.Type[agent.Call]{
	Name: "call",
	Doc:  "One of a run's calls.",
	Fields: []api.Field[agent.Call]{
		api.Plain("tool", "The server's own name for the tool.", func(c agent.Call) starlark.String { return starlark.String(c.Tool) }),
		api.Plain("server", "The server's name.", func(c agent.Call) starlark.String { return starlark.String(c.Server) }),
		{Name: "args", Doc: "The dict of arguments.", Get: func(c agent.Call) (starlark.Value, error) { return api.FromJSON(c.Arguments) }},
		api.Plain("result", "The result, as `client.call` gives it.", func(c agent.Call) starlark.Value { return mcp.NewResult("tools/call", c.Reply) }),
		api.Plain("ok", "False where the server answered with an error.", func(c agent.Call) starlark.Bool { return starlark.Bool(c.OK()) }),
	},
	Show: func(c agent.Call) string { return c.Tool + "(" + result.Shorten(c.Arguments, 200) + ")" },
}
