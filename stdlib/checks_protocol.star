"""Checks of the handshake, of JSON-RPC and of stdio."""

load("@std/checks_answers.star", "survives")
load("@std/raw.star", "CATALOGS", "LEGACY", "META", "by_rule", "declares", "define", "harmless", "initialize", "is_result_field", "member", "opening", "report", "request", "show", "some", "type_problems")

_NO_REVISION = "2099-01-01"
_EXIT_PATIENCE = "5s"

def _answer(client, *messages):
    """Gives the reply to the last request, on a connection that begins with these messages."""
    return probe.exchange(client, messages).replies[-1]

def _said(reply):
    body = show(reply.text.strip() if reply.data == None else reply.data)
    return "HTTP %d with %s" % (reply.status, body) if reply.status else body

def _is_named(info):
    return type(member(info, "name")) == "string" and type(member(info, "version")) == "string"

def _handshake(client):
    sent = opening(client.protocol)
    greeting = member(_answer(client, *sent).data, "result")
    problems = [problem for problem in type_problems(client, sent[0]["method"], greeting) if not is_result_field(problem)]
    rules = by_rule(problems)
    probe.must(type(member(greeting, "capabilities")) == "dict", "the server's first answer has no capabilities object: " + show(greeting), 'send "capabilities": {} at least', rule = rules)
    odd = [name for name, value in greeting["capabilities"].items() if name in ["tools", "prompts", "resources", "logging", "completions"] and type(value) != "dict"]
    probe.must(not odd, "these capabilities are not objects: " + some(odd), 'declare each like "tools": {}, or leave it out', findings = odd, rule = rules)
    if client.protocol in LEGACY:
        probe.must(_is_named(greeting.get("serverInfo")), "serverInfo lacks a name or a version: " + show(greeting.get("serverInfo")), "send both, as strings", rule = rules)
    else:
        probe.should(_is_named(member(greeting, "_meta", META + "serverInfo")), "the server does not give its name and version", "put them in _meta, under %sserverInfo" % META, rule = "nameless")
        problems = [problem for problem in problems if not re.search(r"^missing_member/.*/serverInfo/(name|version)$", problem.rule)]
    report(problems)

def _revisions(client):
    agreed = {offer: member(_answer(client, initialize(offer)).data, "result", "protocolVersion") for offer in LEGACY}
    for offer, answer in agreed.items():
        probe.should(answer != None, "the server refuses a client that offers revision " + offer, "answer with a revision that it does speak, and let the client decide")
        probe.must(
            answer not in LEGACY or agreed[answer] == answer,
            "offered %s the server answers %s, but offered that it answers %s" % (offer, answer, agreed.get(answer) if answer in LEGACY else None),
            "echo the client's revision whenever it is one that the server speaks",
        )

def _unknown_revision(client):
    if client.protocol in LEGACY:
        answer = member(_answer(client, initialize(_NO_REVISION)).data, "result", "protocolVersion")
        probe.must(answer != _NO_REVISION, "the server agrees to revision %s, which does not exist" % _NO_REVISION, "answer an unknown revision with the newest that the server speaks")
        probe.should(answer != None, "the server refuses a client that offers an unknown revision", "answer with the newest that it speaks, so that newer clients can fall back")
        return
    reply = _answer(client, harmless(_NO_REVISION))
    probe.must(
        member(reply.data, "error", "code") == -32022 and type(member(reply.data, "error", "data", "supported")) == "list",
        "a request in an unknown revision gets " + _said(reply),
        "answer with error -32022, and list the revisions in data.supported",
    )
    _refused_with(client, reply, 400, "an unknown revision")

def _refused_with(client, reply, status, what):
    if client.transport == "http":
        probe.must(reply.status == status, "%s gets HTTP %s" % (what, reply.status or 200), "send that error with status %d" % status)

def _request_metadata(client):
    message = harmless(client.protocol)
    message["params"]["_meta"].pop(META + "clientCapabilities")
    reply = _answer(client, harmless(client.protocol, id = 1), message)
    probe.must(member(reply.data, "error", "code") == -32602, "a request that lacks the client's capabilities gets " + _said(reply), "refuse it with error -32602")
    _refused_with(client, reply, 400, "a request that lacks the client's capabilities")

def _ping(client):
    reply = client.request("ping", check = False)
    probe.must(reply.ok and not [key for key in reply.raw if key != "_meta"], "ping gets %s" % (reply.error or show(reply.raw)), "answer it with an empty result, {}")

def _replies(client):
    # After this, a stray answer to the handshake's notification cannot pass for the reply to a raw request.
    client.request(harmless(client.protocol)["method"], check = False)

    # The last id cannot be read as a number, and 0 is false in many languages.
    for id in [0, "12", "mcpe2e-é"]:
        reply = client.send_raw(json.encode(harmless(client.protocol, id)), timeout = "10s").data
        probe.must(
            member(reply, "id") == id and type(member(reply, "id")) == type(id),
            "a request with the id %s gets %s" % (show(id), show(reply) if reply != None else "no reply"),
            "answer with the request's id unchanged, whether it is a string or a number",
            rule = "changed_id/" + ("string" if type(id) == "string" else "quoted" if member(reply, "id") == "0" else "zero"),
        )
        probe.must(reply.get("jsonrpc") == "2.0", 'a reply lacks "jsonrpc": "2.0": ' + show(reply), "put that in every message", rule = "envelope/no_version")
        probe.must(("result" in reply) != ("error" in reply), "a reply must have either a result or an error: " + show(reply), "leave the other one out, rather than null", rule = "envelope/result_and_error")
    extra = [show(name) for name in reply if name not in ["jsonrpc", "id", "result", "error"]]
    probe.should(not extra, "a reply has members that JSON-RPC does not: " + some(extra, ", "), "put them in the result's _meta, since the TypeScript SDK's client drops such a reply", rule = "envelope/extra_member")

def _unknown_method(client):
    reply = _answer(client, *(opening(client.protocol) + [request(client.protocol, "mcpe2e/no-such-method")]))
    code = member(reply.data, "error", "code")
    problem, mend = "an unknown method gets " + _said(reply), "answer with error -32601"
    probe.must(type(code) == "int" and type(member(reply.data, "error", "message")) == "string", problem, mend + " and a message")
    if client.protocol not in LEGACY and client.transport == "http":
        probe.must(code == -32601, problem, mend)
        _refused_with(client, reply, 404, "an unknown method")
    probe.should(code == -32601, problem, mend)

def _notifications(client):
    notice = {"jsonrpc": "2.0", "method": "notifications/mcpe2e-unknown"}
    sent = opening(client.protocol) + [notice, harmless(client.protocol, id = 2), harmless(client.protocol, id = 3)]
    received = [json.decode(text, None) for text in probe.exchange(client, sent).received]
    strays = [message for message in received if type(message) == "dict" and ("result" in message or "error" in message) and str(message.get("id")) not in ["1", "2", "3"]]
    probe.must(not strays, "the server answers a notification: " + show(strays), "never reply to a message that has no id, even an unknown one")

def _malformed_json(client):
    def survive():
        client.send_raw("not JSON", timeout = "300ms")
        client.request(harmless(client.protocol)["method"], check = False, timeout = "10s")

    died = probe.attempt(survive).error
    probe.should(not died, "after a message that is not JSON: %s" % (died and died.message), "answer it with error -32700 or ignore it, and go on")

def _cancellation(client):
    def cancel():
        for id in [987654321, "mcpe2e-no-such-request"]:
            # A server may refuse the notification. Over modern HTTP no client sends one.
            probe.attempt(lambda: client.notify("notifications/cancelled", {"requestId": id, "reason": "a test"}))
        sleep("50ms")

    # A real client cancels only after a request. Until one other than server/discover has settled the era, the
    # TypeScript SDK's stdio server takes a notification for the opening of a legacy session.
    probe.attempt(lambda: client.request("tools/list", check = False))
    survives(client, "the cancellation of a request that was never sent", cancel)

def _life(client):
    """Runs a process from its start to the end of its input."""
    lists = [request(client.protocol, catalog.method, id = catalog.method) for catalog in CATALOGS.values() if declares(client, catalog.capability)]
    return probe.exchange(client, opening(client.protocol) + lists, end_input = _EXIT_PATIENCE)

def _is_message(text):
    value = json.decode(text, None)
    return value and all([member(item, "jsonrpc") == "2.0" for item in (value if type(value) == "list" else [value])])

def _clean_stdout(client):
    noise = [show(line) for line in _life(client).received if not _is_message(line)]
    probe.must(not noise, "the server writes to stdout what is no message: " + some(noise), "write logs and banners to stderr, and each message on one line", findings = ["the server writes to stdout what is no message"])

def _exit_on_eof(client):
    probe.should(_life(client).exited, "the server still runs %s after its input has ended" % _EXIT_PATIENCE, "exit at the end of stdin, or clients leave processes behind")

PROTOCOL_CHECKS = [
    define("handshake", _handshake),
    define("revisions", _revisions, eras = ["legacy"]),
    define("unknown_revision", _unknown_revision),
    define("request_metadata", _request_metadata, eras = ["modern"]),
    define("ping", _ping, eras = ["legacy"]),
    define("replies", _replies),
    define("unknown_method", _unknown_method),
    define("notifications", _notifications, transports = ["stdio", "sse", "ws"]),
    define("malformed_json", _malformed_json),
    define("clean_stdout", _clean_stdout, transports = ["stdio"]),
    define("exit_on_eof", _exit_on_eof, transports = ["stdio"]),
]

# These may break a server for every client, so they run last, and alone.
HAZARDOUS_CHECKS = [define("cancellation", _cancellation)]
