// Package agent lets scripts test a server the way a model uses it.
package agent

import (
	"cmp"
	"strings"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/builtins/mcp"
	"mcpe2e/engine/mcp/elicit"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

const setupParams = "*, servers = None, model = None, system = None, tools = None,\n\tmax_steps = 20, max_tokens = None, timeout = None, elicit = None, volatile = None, stubs = None"

// Library holds the agent module, judge and evaluate.
var Library = api.Library{
	Title: "Agents and judges",
	Modules: []*api.Module{{
		Name: "agent",
		Doc:  "Tests servers through a model that calls their tools. A test that needs a model is skipped if none is set.",
		Funcs: []*api.Func{{
			Name: "ask", Returns: "run", Params: "prompt, " + setupParams, Run: ask,
			Doc: "Sends a model the prompt and the servers' tools, makes the tool calls that it asks for, and returns the run. " +
				"`servers` lists clients or servers; the default is the test's clients, or else its server. `tools` names the tools to offer, and `[]` offers none. " +
				"The model sees tool errors and can react to them. A dead server, a timeout, or reaching `max_steps` or `max_tokens` fails the test. " +
				"`elicit` is a plan that answers the servers' questions during the run. `volatile` lists regular expressions for values that differ on every run, so that a recording still replays. " +
				"`stubs` maps tool names to results, or to `agent.stub`s, that the agent gets instead of the server's answer.",
			Example: `run = agent.ask("How much is the blue kettle?")`,
		}, {
			Name: "session", Returns: "session", Params: setupParams, Run: newSession,
			Doc:     "Starts a conversation of several turns. The keywords are those of `agent.ask`, and the limits and the `elicit` plan apply to each turn separately.",
			Example: `chat = agent.session(system = "You are a shop assistant.")`,
		}, {
			Name: "model", Run: newModel,
			Params: "name, *, base_url = None, api_key = None, api = None, headers = None, timeout = None,\n\ttemperature = None, max_output_tokens = None, effort = None, extra = None, label = None",
			Doc: "Returns a model with settings. `name` is `\"PROVIDER/NAME\"` (openai, anthropic, google or ollama), or with `base_url` whatever that endpoint calls it. " +
				"`api` is `\"chat\"`, `\"responses\"` or `\"messages\"`. `extra` is a dict of extra fields for each request. `label` names it in reports and ids.",
			Example: `local = agent.model("qwen3", base_url = "http://localhost:8080/v1", temperature = 0)`,
		}, {
			Name: "sample", Params: "request, *, model = None", Run: sample,
			Doc:     "Answers a server's sampling request (a request to run a model) with a model, by default the test's. It supports only text, and joins several messages into one prompt.",
			Example: `client = mcp.connect(sampling = agent.sample)`,
		}, {
			Name: "scripted", Params: `turns, *, label = "scripted"`, Run: newScripted,
			Doc:     "Returns a fake model that plays fixed turns. A string is an answer, a dict of `tool` and `args` is a tool call, and a list of such dicts is several calls at once.",
			Example: `stand_in = agent.scripted([{"tool": "search", "args": {"query": "kettle"}}, "It costs $34.50."])`,
		}, harnessFunc, simulateFunc, stubFunc, variantFunc},
	}},
	Funcs: evaluators,
	Types: []api.TypeDoc{RunType.Describe(), callType.Describe(), sessionType.Describe(), modelType.Describe(), stubType.Describe(), variantType.Describe(), evaluationType.Describe()},
}

type session struct {
	*agents.Conversation
	// plan is nil where the session has none.
	plan *elicit.Plan
}

var sessionType = &api.Type[session]{
	Name: "session",
	Doc:  "What `agent.session` returns.",
	Held: func(s session) []starlark.Value { return servers.PlanFunctions(s.plan) },
	Fields: []api.Field[session]{
		api.Plain("run", "All the turns so far, as one run.", func(s session) starlark.Value { return RunType.New(s.Whole()) }),
	},
	Methods: []api.Method[session]{{
		Name: "ask", Returns: "run", Params: "prompt, *, elicit = None", Doc: "Sends the next prompt, and returns the run of only that turn.", Example: `turn = chat.ask("And the red one?")`,
		Run: func(s session, c *api.Call) (starlark.Value, error) {
			return takeTurn(c, s.Conversation, promptOf(c), cmp.Or(mcp.PlanOf(c.Arg("elicit")), s.plan))
		},
	}},
}

func promptOf(c *api.Call) string {
	prompt := c.Arg("prompt")
	if strings.TrimSpace(prompt.Text()) == "" {
		prompt.Reject("some text")
	}
	return prompt.Text()
}

func takeTurn(c *api.Call, conversation *agents.Conversation, prompt string, plan *elicit.Plan) (starlark.Value, error) {
	run, err := conversation.Ask(c.Scope, prompt, mcp.NewDialogue(c.Scope, plan))
	return RunType.New(run), err
}

func ask(c *api.Call) (starlark.Value, error) {
	prompt, plan := promptOf(c), mcp.PlanOf(c.Arg("elicit"))
	conversation, err := agents.Converse(c.Scope, setupOf(c))
	if err != nil {
		return nil, err
	}
	return takeTurn(c, conversation, prompt, plan)
}

func newSession(c *api.Call) (starlark.Value, error) {
	conversation, err := agents.Converse(c.Scope, setupOf(c))
	return sessionType.New(session{conversation, mcp.PlanOf(c.Arg("elicit"))}), err
}

func setupOf(c *api.Call) agents.Setup {
	setup := agents.Setup{
		Model: modelOf(c.Arg("model")), System: c.Arg("system").Text(), Stubs: stubsOf(c.Arg("stubs")),
		MaxSteps: c.Arg("max_steps").Count(), MaxTokens: int64(c.Arg("max_tokens").Count()), Timeout: c.Arg("timeout").Timeout(),
	}
	if tools := c.Arg("tools"); tools.Given() {
		setup.Tools = append([]string{}, tools.Texts()...)
	}
	for _, pattern := range oneOrMany(c.Arg("volatile")) {
		setup.Volatile = append(setup.Volatile, pattern.Pattern())
	}
	if targets := c.Arg("servers"); targets.Given() {
		setup.Clients = func() ([]*servers.Connection, error) { return clientsOf(c.Scope, targets) }
	}
	return setup
}

// oneOrMany gives the elements of a list or tuple, or else the argument itself.
func oneOrMany(a api.Arg) (parts []api.Arg) {
	switch a.Value.(type) {
	case nil:
		return nil
	case *starlark.List, starlark.Tuple:
		for _, element := range a.List() {
			parts = append(parts, a.Part(element))
		}
		return parts
	default:
		return []api.Arg{a}
	}
}

func clientsOf(s *runner.Scope, targets api.Arg) (clients []*servers.Connection, err error) {
	if byName, ok := targets.Value.(*starlark.Dict); ok {
		targets = targets.Part(api.List(byName.Items(), func(item starlark.Tuple) starlark.Value { return item[1] }))
	}
	for _, part := range oneOrMany(targets) {
		client, isClient := api.Unwrap[*servers.Connection](part.Value)
		if !isClient {
			if client, err = s.ClientOf(mcp.ServerOf(part)); err != nil {
				return nil, err
			}
		}
		clients = append(clients, client)
	}
	if clients == nil {
		targets.Fail("there are none; tools = [] asks a model without any")
	}
	return clients, nil
}
