// Package probe gives the stdlib's suites what Starlark cannot do by itself.
package probe

import (
	"cmp"

	"github.com/tidwall/gjson"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/run/servers"
)

// Library holds the probe module.
var Library = api.Library{
	Title: "Probes",
	Modules: []*api.Module{{
		Name: "probe",
		Doc:  "For writing checks like those of `mcpe2e check`. Functions that take a `client` connect to that client's server, but outside its session.",
		Funcs: []*api.Func{{
			Name: "must", Params: "holds, problem, mend, findings = None, *, rule = None", Run: must,
			Doc: "Fails the test unless `holds` is true, with `problem` as the message and `mend` as the hint. If `problem` summarises a list, pass the list as `findings`, so that a baseline can track each item. " +
				"`rule` names the kind of finding for the table of client verdicts, or is a dict that maps several kinds to their problems.",
			Example: `probe.must(client.tools(), "the server has no tools", "register one")`,
		}, {
			Name: "should", Params: "holds, problem, mend, findings = None, *, rule = None", Run: should,
			Doc:     "Like `must`, but adds a warning and lets the test continue.",
			Example: `probe.should(client.instructions, "the server gives no instructions", "say how its tools work together")`,
		}, {
			Name: "attempt", Params: "fn", Run: attempt,
			Doc: "Calls `fn()` and returns a struct of its `value`, the `error` if a check or the server failed it, and the `warnings` " +
				"of `probe.should`. Neither of those reaches the test. With an error, `response` is the latest JSON-RPC response, or None.",
			Example: `alive = probe.attempt(client.tools).error == None`,
		}, {
			Name: "fail", Params: "error, *, rule = None", Run: fail,
			Doc: "Fails the test with an error that `attempt` caught. `rule` is as for `must`.",
			Example: `tried = probe.attempt(client.tools)
if tried.error:
    probe.fail(tried.error)`,
		}, {
			Name: "for_clients", Params: "fn, check, *, era = None", Run: forClients,
			Doc: "Calls `fn()`, and keeps its findings for the table of clients that `mcpe2e check` ends with. A finding with no `rule` uses the check's name as its rule. " +
				"With an `era` (`\"legacy\"` for the revisions with an `initialize` handshake, or `\"modern\"`), the findings apply only to the clients that would use it.",
			Example: `probe.for_clients(lambda: probe.must(client.request("ping", check = False).ok, "ping fails", "answer it"), "ping")`,
		}, {
			Name: "note", Params: "rule, problem", Run: note,
			Doc:     "Adds a finding to the table of client verdicts, without a failure or a warning.",
			Example: `probe.note("no_handshake", "the server speaks only 2026-07-28")`,
		}, {
			Name: "exchange", Params: "client, messages, *, end_input = None", Run: exchange,
			Doc: "Sends dicts over a new connection that makes no handshake, waiting for the reply to each request before sending the next. Returns a struct of " +
				"`replies` (for each request: `status`, which is None for a success, `text` and `data`) and `received` (all that came, as text). " +
				"With `end_input`, a duration, it then closes the process's input, and `exited` says whether that ended in time.",
			Example: `early = probe.exchange(client, [{"jsonrpc": "2.0", "id": 1, "method": "ping"}]).replies[0].data`,
		}, {
			Name: "http", Params: "client, method, *, headers = None, json = None, cookies = True", Run: rawHTTP,
			Doc: "Sends one HTTP request to the server's URL, with its headers and TLS settings. Returns a struct of `status`, `headers`, `text` and `data`. " +
				"For an event stream, `text` is the reply to a POST, and is empty for other methods. It sends back the cookies that the client's earlier probes got, unless `cookies = False`.",
			Example: `status = probe.http(client, "GET", headers = {"Origin": "https://example.com"}).status`,
		}, {
			Name: "refusal", Params: "client, messages, *, wrong_token = False", Run: refusal,
			Doc: "Sends dicts as `exchange` does, but without the client's credentials, or with a made-up token. Returns None if every request is accepted. " +
				"Otherwise it returns a struct of the first refusal's `method`, `status`, `text` and `challenges` (its `WWW-Authenticate` headers), " +
				"`answered`, which is False if a page or nothing came in place of a reply, and `had_credentials`.",
			Example: `refused = client.transport == "http" and probe.refusal(client, [{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}])`,
		}, {
			Name: "oauth_metadata", Params: "client, challenges", Run: oauthMetadata,
			Doc: "Fetches the OAuth metadata that a client would read after a refusal with these `WWW-Authenticate` headers. Returns a struct of the server's `url`, the address that they `named`, " +
				"the `resource` metadata, whether that `fits` the server, the first `issuer_name` (\"\" if there is none), and the `issuer`'s metadata. " +
				"Each document has a `url`, `data` (None if none was found), the `misses` before it, and `unreachable`.",
			Example: `issuer = client.transport == "http" and probe.oauth_metadata(client, []).issuer.data`,
		}, {
			Name: "go_client", Params: "client, *, protocol = None", Run: goClient,
			Doc:     "Connects with the official Go SDK and lists what the server declares. Returns what went wrong, or None. With a legacy `protocol` it does not try `server/discover` first.",
			Example: `assert.eq(probe.go_client(client), None)`,
		}, {
			Name: "schema_error", Params: "schema, value = None, *, revision = None, formats = None", Run: schemaError,
			Doc: "Returns why a JSON Schema is unusable or, given a value, why the value is invalid. Returns None if there is no problem. " +
				"A `revision` before 2025-11-25 allows older dialects. `formats = True` checks `format` as the TypeScript SDK does, and `False` never.",
			Example: `assert.eq(probe.schema_error({"type": "integer"}, 7), None)`,
		}, {
			Name: "schema_ref", Params: "root, ref", Run: schemaRef,
			Doc:     "Returns the part of a JSON Schema that a local `$ref` points to, or None.",
			Example: `assert.eq(probe.schema_ref({"$defs": {"id": {"type": "integer"}}}, "#/$defs/id"), {"type": "integer"})`,
		}, {
			Name: "type_problems", Params: "revision, method, result", Run: typeProblems,
			Doc: "Validates a method's result against the types of a protocol revision. Returns structs of `rule`, `message` and `allowed`, " +
				"which is True if the revision allows the value and clients still refuse it.",
			Example: `assert.eq(probe.type_problems(client.protocol, "tools/list", client.request("tools/list").raw), [])`,
		}, {
			Name: "crash_sign", Params: "text, sent = None", Run: crashSign,
			Doc:     "Returns the sign of an unhandled exception in an error's text, such as a stack trace, or None. Text that only repeats the arguments in `sent` does not count.",
			Example: `assert.eq(probe.crash_sign("there is no such product"), None)`,
		}, {
			Name: "cancel_calls", Params: "client, tool, args, count", Run: cancelCalls,
			Doc:     "Starts `count` calls at once in the client's own session, and cancels the others when one has ended, or all after 200 ms.",
			Example: `probe.cancel_calls(client, "echo", {"message": "a"}, 5)`,
		}, {
			Name: "contract_changes", Params: "offer, path", Run: contractChanges,
			Doc: "Compares a dict of `tools`, `prompts`, `resources` and `resourceTemplates` with a file, whose path is relative to the test's file. " +
				"Returns structs of `kind`, `name`, `message` and `breaking`. `--update-snapshots` writes the file instead.",
			Example: `changes = probe.contract_changes({"tools": client.tools()}, "contract.json")`,
		}},
	}},
}

// clientOf reads the client argument. The host gate has allowed its server, or it would not exist.
func clientOf(c *api.Call) *servers.Connection {
	argument := c.Arg("client")
	connection, isClient := api.Unwrap[*servers.Connection](argument.Value)
	if !isClient {
		argument.Reject("a client")
	}
	if connection.Client.Server().Guard != nil {
		argument.Abort(c.Scope.RefuseIfConfined("reach its server outside the session, where nothing guards the tools that write"))
	}
	return connection
}

func schemaRef(c *api.Call) (starlark.Value, error) {
	return api.FromJSON([]byte(cmp.Or(schema.Resolve(gjson.ParseBytes(c.Arg("root").JSON(nil)), c.Arg("ref").Text()).Raw, "null")))
}

func schemaError(c *api.Call) (starlark.Value, error) {
	options := schema.Options{Revision: c.Arg("revision").Text()}
	if formats := c.Arg("formats"); formats.Bool() {
		options.Formats = schema.FormatsChecked
	} else if formats.Given() {
		options.Formats = schema.FormatsIgnored
	}
	compiled, err := options.Compile(c.Arg("schema").JSON(nil))
	if value := c.Arg("value"); err == nil && value.Given() {
		err = compiled.Validate(value.JSON(nil))
	} else if err == nil && c.Passed("value") {
		err = compiled.Validate([]byte("null"))
	}
	return textOf(err), nil
}

func textOf(problem error) starlark.Value {
	if problem == nil {
		return starlark.None
	}
	return starlark.String(problem.Error())
}
