package mcp

import (
	"cmp"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

type (
	client       = *servers.Connection
	clientMethod = api.Method[client]
)

const verdictParams = "timeout = None, check = True, expect_error = None"

// workParams are those of a request during which the server may ask questions.
const workParams = verdictParams + ", elicit = None"

// ClientType is a connection, as scripts see it.
var ClientType = &api.Type[client]{
	Name: "client",
	Doc: "A connection to a server: a test's `client` parameter, or the result of `mcp.connect`. " +
		"The methods that list things fetch every page, and return plain dicts exactly as the server sent them.",
	Show: func(c client) string { return "<client of " + c.Label + ">" },
	Held: (*servers.Connection).Held,
	Fields: []api.Field[client]{
		sessionField("info", "The server's description of itself: a dict with `name` and `version`.", func(s *wire.Session) (starlark.Value, error) { return api.FromJSON(s.Info) }),
		sessionField("capabilities", "The dict of capabilities that the server declares.", func(s *wire.Session) (starlark.Value, error) { return api.FromJSON(s.Capabilities) }),
		sessionText("protocol", "The protocol revision in use.", func(s *wire.Session) string { return s.Protocol }),
		sessionText("transport", "The transport in use.", func(s *wire.Session) string { return s.Transport }),
		sessionText("instructions", "The server's instructions for models, or `\"\"`.", func(s *wire.Session) string { return s.Instructions }),
	},
	Methods: []clientMethod{{
		Name: "call", Returns: "result", Params: "tool, args = None, *, " + workParams + ", validate = None, task = None", Run: replayable(callTool),
		Doc: "Calls a tool and returns its result. Any failure fails the test. With `expect_error`, the call must end in a tool or JSON-RPC error whose message matches that regular expression. " +
			"With `check = False`, such an error is returned in `.error` and does not fail the test. If `args` is a CSV row, its cells are converted to the types in the tool's input schema. " +
			"The output is validated against the tool's output schema. `validate = True` also validates the arguments. `validate = False` validates neither, and turns off the warning about names that look misspelt. " +
			"`elicit` answers the questions that the server asks during the call. If the tool must run as a task, the call starts the task and waits for it; `task = True` asks for a task, and `False` forbids one.",
		Example: `found = client.call("search", {"query": "kettle"})`,
	},
		listMethod("tools", wire.Tools, "tools/list", "Lists the tools.", `names = [t["name"] for t in client.tools()]`),
		{
			Name: "tool", Params: "name", Run: findTool,
			Doc:     "Returns one tool's definition, and fails if the server has no tool with that name.",
			Example: `assert.eq(client.tool("search")["inputSchema"]["required"], ["query"])`,
		},
		listMethod("resources", wire.Resources, "resources/list", "Lists the resources.", `uris = [r["uri"] for r in client.resources()]`),
		listMethod("resource_templates", wire.ResourceTemplates, "resources/templates/list", "Lists the resource templates.", `assert.len(client.resource_templates(), 1)`),
		{
			Name: "read", Returns: "result", Params: "uri, *, " + workParams, Run: replayable(readResource),
			Doc:     "Reads a resource. The result's `.content` lists its contents.",
			Example: `catalog = client.read("shop://catalog").data`,
		},
		listMethod("prompts", wire.Prompts, "prompts/list", "Lists the prompts.", `names = [p["name"] for p in client.prompts()]`),
		{
			Name: "prompt", Returns: "result", Params: "name, args = None, *, " + workParams, Run: replayable(getPrompt),
			Doc:     "Gets a prompt. The result's `.content` lists the content of its messages, and `.raw[\"messages\"]` has their roles.",
			Example: `assert.contains(client.prompt("recommend", {"category": "kitchen"}).text, "kitchen")`,
		}, {
			Name: "complete", Params: `ref, argument, value = "", *, context = None, timeout = None`, Run: complete,
			Doc:     "Lists the completions of an argument. `ref` is a prompt's name or a resource's URI template, and `context` a dict of the arguments already chosen.",
			Example: `assert.contains(client.complete("recommend", "category", "k"), "kitchen")`,
		}, {
			Name: "request", Returns: "result", Params: "method, params = None, *, " + workParams, Run: replayable(request),
			Doc:     "Sends any request, and returns its result.",
			Example: `assert.eq(client.request("no/such", check = False).error.code, -32601)`,
		}, {
			Name: "notify", Params: "method, params = None", Run: notify,
			Doc:     "Sends any notification.",
			Example: `client.notify("notifications/cancelled", {"requestId": 99})`,
		}, {
			Name: "send_raw", Params: `text, *, timeout = "2s"`, Run: sendRaw,
			Doc: "Sends text unchanged, even if it is malformed. Returns a struct of `status` and `headers` (over HTTP), " +
				"`text` (None if no reply came in time) and `data` (None if the reply is not JSON).",
			Example: `reply = client.send_raw("{not json")`,
		}, {
			Name: "subscribe", Params: "uri", Run: subscription("resources/subscribe", (*wire.Client).Subscribe),
			Doc:     "Subscribes to `notifications/resources/updated` for a resource, and returns when the server has accepted.",
			Example: `client.subscribe("notes://today")`,
		}, {
			Name: "unsubscribe", Params: "uri", Run: subscription("resources/unsubscribe", (*wire.Client).Unsubscribe),
			Doc:     "Ends a subscription.",
			Example: `client.unsubscribe("notes://today")`,
		}, {
			Name: "notifications", Params: "method = None", Run: notifications,
			Doc:     "Lists the notifications so far, or those of one method, as dicts of `method` and `params`.",
			Example: `assert.len(client.notifications("notifications/tools/list_changed"), 0)`,
		}, {
			Name: "wait_for", Params: "method, *, timeout = None", Run: waitFor,
			Doc:     "Waits for a notification with this method, and returns the oldest one that no earlier wait returned. Fails if none arrives in time.",
			Example: `client.wait_for("notifications/message", timeout = "5s")`,
		}, {
			Name: "close", Run: closeClient,
			Doc:     "Closes the session now, instead of at the end of the test.",
			Example: `client.close()`,
		}},
}

// sessionField declares a field that needs the handshake. Starlark gives a field no thread, so
// it is made on behalf of the scope that last had the connection in hand.
func sessionField(name, doc string, get func(*wire.Session) (starlark.Value, error)) api.Field[client] {
	return api.Field[client]{Name: name, Doc: doc, Get: func(connection client) (starlark.Value, error) {
		session, err := connection.Holder.Handshake(connection)
		if err != nil {
			return nil, err
		}
		return get(session)
	}}
}

func sessionText(name, doc string, get func(*wire.Session) string) api.Field[client] {
	return sessionField(name, doc, func(s *wire.Session) (starlark.Value, error) { return starlark.String(get(s)), nil })
}

func closeClient(connection client, c *api.Call) (starlark.Value, error) {
	var crash error
	if c.Scope.Place != runner.InCleanup { // Another clean-up may have stopped what the server needs.
		crash = connection.Client.UnreportedCrash()
	}
	return nil, cmp.Or(crash, connection.Close())
}
