package agent

import (
	"encoding/json"
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/agent"
	"mcpe2e/engine/agent/provider"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/runner"
)

var modelType = &api.Type[*agents.Model]{
	Name: "model",
	Doc:  "The result of `agent.model`, `agent.harness` and `agent.scripted`. A string `\"PROVIDER/NAME\"` is accepted wherever a model is expected.",
	Fields: []api.Field[*agents.Model]{
		api.Plain("name", "Its label, or its name if it has no label.", func(m *agents.Model) starlark.String { return starlark.String(m.Label()) }),
	},
	Show: (*agents.Model).Label,
}

// modelOf gives nil where the argument is absent.
func modelOf(a api.Arg) *agents.Model {
	name, isName := a.Value.(starlark.String)
	if !isName {
		return modelType.Of(a)
	}
	model, err := agents.NamedModel(string(name))
	a.Abort(err)
	return model
}

// ModelsOf reads one model or a list of them. It gives nil where the argument is absent.
func ModelsOf(a api.Arg) (models []runner.Model) {
	for _, part := range oneOrMany(a) {
		model := modelOf(part)
		if slices.ContainsFunc(models, func(other runner.Model) bool { return other.Label() == model.Label() }) {
			a.Fail("two are both called %q; give each a label = of its own", model.Label())
		}
		models = append(models, model)
	}
	if a.Given() && models == nil {
		a.Fail("the list is empty")
	}
	return models
}

func newModel(c *api.Call) (starlark.Value, error) {
	spec := provider.Spec{
		Name: c.Arg("name").Text(), BaseURL: c.Arg("base_url").Text(), APIKey: c.Arg("api_key").Text(), API: c.Arg("api").Text(),
		Headers: c.Arg("headers").WordMap(), Timeout: c.Arg("timeout").Timeout(),
		Options: provider.Options{MaxOutputTokens: c.Arg("max_output_tokens").Count(), Effort: c.Arg("effort").Text(), Extra: map[string]json.RawMessage{}},
	}
	c.Scope.Run.Masker.Add(append(serverconfig.Credentials(nil, spec.Headers, nil, spec.BaseURL), spec.APIKey)...)
	if temperature := c.Arg("temperature"); temperature.Given() {
		spec.Temperature = new(temperature.Float())
	}
	extra := c.Arg("extra")
	for _, item := range extra.Items() {
		spec.Extra[extra.Part(item[0]).Text()] = extra.Part(item[1]).JSON(nil)
	}
	if len(spec.Extra) == 0 {
		spec.Extra = nil
	}
	return modelType.New(&agents.Model{Spec: spec, Alias: c.Arg("label").Text()}), spec.Validate()
}

func newScripted(c *api.Call) (starlark.Value, error) {
	turns, model := c.Arg("turns"), &agents.Model{Alias: c.Arg("label").Text()}
	for _, turn := range turns.List() {
		var reply agent.Message
		if text, isText := turn.(starlark.String); isText {
			reply.Text = string(text)
		} else {
			for _, call := range oneOrMany(turns.Part(turn)) {
				reply.Calls = append(reply.Calls, scriptedCall(call))
			}
		}
		model.Script = append(model.Script, reply)
	}
	if model.Script == nil {
		turns.Fail("the list is empty")
	}
	return modelType.New(model), nil
}

func scriptedCall(a api.Arg) (use agent.ToolUse) {
	const want = `a string, or a dict of "tool" and "args"`
	for _, item := range api.As[*starlark.Dict](a, want).Items() {
		switch value := a.Part(item[1]); item[0] {
		case starlark.String("tool"):
			use.Name = value.Text()
		case starlark.String("args"):
			use.Arguments = string(value.JSON(nil))
		default:
			a.Fail("got the key %s, want %s", item[0], want)
		}
	}
	if use.Name == "" {
		a.Reject(want)
	}
	return use
}
