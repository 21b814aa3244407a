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
var RunType = withTurns(&api.Type[run]{
	Name: "run",
	Doc:  "What an agent did, from its prompt to its answer.",
	Fields: []api.Field[run]{
		api.Plain("text", "The last answer.", func(r run) starlark.String { return starlark.String(r.Text()) }),
		api.Plain("prompt", "The first prompt.", firstPrompt),
		api.Plain("calls", "The tool calls that were sent to a server or answered by a stub, in order.", func(r run) *starlark.List { return api.List(r.Calls(), callType.New) }),
		api.Plain("steps", "How many replies the model gave.", func(r run) starlark.Int { return starlark.MakeInt(r.Replies()) }),
		api.Plain("usage", "A struct of `input_tokens`, `output_tokens`, `cached_tokens` and `total_tokens`.", usageOf),
		api.Plain("duration_ms", "How long it took.", func(r run) starlark.Float { return starlark.Float(result.Ms(r.Duration)) }),
	},
	Show: func(r run) string {
		return fmt.Sprintf("<run of %d calls: %q>", len(r.Calls()), result.Shorten(r.Text(), 200))
	},
})

// withTurns adds the field whose elements have the type itself, which a literal cannot refer to.
func withTurns(t *api.Type[run]) *api.Type[run] {
	t.Fields = append(t.Fields, api.Plain("turns", "A run for each prompt of the conversation.", func(r run) *starlark.List { return api.List(r.Turns(), t.New) }))
	return t
}

func firstPrompt(r run) starlark.String {
	if len(r.Steps) == 0 {
		return ""
	}
	return starlark.String(r.Steps[0].Text)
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
		api.Plain("result", "The result, as `client.call` returns it.", func(c agent.Call) starlark.Value { return mcp.NewResult("tools/call", c.Reply) }),
		api.Plain("stubbed", "True if a stub answered, and the server was not called.", func(c agent.Call) starlark.Bool { return starlark.Bool(c.Stubbed) }),
		api.Plain("ok", "False if the server answered with an error.", func(c agent.Call) starlark.Bool { return starlark.Bool(c.OK()) }),
	},
	Show: func(c agent.Call) string { return c.Tool + "(" + result.Shorten(c.Arguments, 200) + ")" },
}
