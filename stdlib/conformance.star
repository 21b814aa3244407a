"""Every check of a server, as tests."""

load("@std/boundary.star", "boundaries", "cases")
load("@std/checks_agents.star", "AGENT_CHECKS")
load("@std/checks_answers.star", "cancelled_calls")
load("@std/checks_authorization.star", "AUTHORIZATION_CHECKS")
load("@std/checks_features.star", "DEFINITION_CHECKS", "FEATURE_CHECKS")
load("@std/checks_http.star", "HTTP_CHECKS")
load("@std/checks_protocol.star", "HAZARDOUS_CHECKS", "PROTOCOL_CHECKS")
load("@std/contract.star", "keeps_contract")
load("@std/raw.star", "LEGACY", "MODERN", "era_of", "initialize", "member")

_SESSION_CHECKS = PROTOCOL_CHECKS + FEATURE_CHECKS + HTTP_CHECKS + HAZARDOUS_CHECKS
_LIST_CHECKS = DEFINITION_CHECKS + AGENT_CHECKS

# Each check by its name, as a function of a client: checks.tool_schemas(client).
checks = struct(**{check.name: check.run for check in _SESSION_CHECKS + _LIST_CHECKS + AUTHORIZATION_CHECKS})

def suite(server, revision = None, known = [], call = [], contract = None):
    """Connects, and registers a test for each check that fits the server's transport and eras.

    revision limits the checks to one revision. known names the checks that are expected to fail or warn.
    call names the tools that may really be called. contract is the path of a contract file.
    """
    server = mcp.server(server, protocol = revision or None)
    first = mcp.connect(server)
    refused = probe.attempt(lambda: first.protocol).error
    if refused and refused.kind == "auth":
        _suite_for_strangers(first, refused, known)
        return
    if refused:
        probe.fail(refused)
    revisions = [first.protocol] + ([] if revision else _legacy_too(first))

    tests, last = [], []
    for spoken in revisions:
        pinned = mcp.server(server, protocol = spoken)
        for check in _SESSION_CHECKS:
            if era_of(spoken) in check.eras and (check.transports == None or first.transport in check.transports):
                is_hazardous = check in HAZARDOUS_CHECKS
                entry = _entry("%s@%s" % (check.name, era_of(spoken)), check.run, server = pinned, era = era_of(spoken), serial = is_hazardous)
                (last if is_hazardous else tests).append(entry)
    tests += [_entry(check.name, check.run) for check in _LIST_CHECKS]
    if first.transport in ["http", "sse"]:
        tests += [_entry(check.name, check.run) for check in AUTHORIZATION_CHECKS]
    if contract:
        tests.append(_entry("contract", lambda client: keeps_contract(client, contract)))
    tests += [_tool_entry("boundaries", _boundaries, tool, server) for tool in set(call)]
    tests += last + [_tool_entry("cancelled_calls", _cancelled_calls, tool, server) for tool in set(call)]

    names = [entry.name for entry in tests]
    every = [check.name + era for check in _SESSION_CHECKS for era in ["", "@legacy", "@modern"]] + names + ["boundaries", "cancelled_calls"]
    for name in known:
        if name not in every:
            fail("no check is called %r; those of this server are %s" % (name, ", ".join(names)))

    probe.for_clients(lambda: _note_reach(first, revision, revisions), "")
    for entry in tests:
        _register(entry, first, known)

def _suite_for_strangers(client, refused, known):
    """Registers the checks that need no credentials, and a failure that stands for all the others."""
    probe.for_clients(lambda: probe.note("unexplained/providers", "the server refused mcpe2e, so only its authorization was checked"), "")
    test(lambda: probe.fail(refused), name = "credentials")
    for check in AUTHORIZATION_CHECKS:
        _register(_entry(check.name, check.run), client, known)

def _entry(name, run, server = None, era = None, serial = False):
    """Describes a test. run is a function of a client, which has a connection of its own if server is given."""
    return struct(name = name, run = lambda client, _: run(client), server = server, era = era, serial = serial)

def _tool_entry(check, run, tool, server):
    return struct(name = check + "@" + tool, run = lambda client, ctx: run(client, tool, ctx.randint(0, 1 << 30)), server = server, era = None, serial = True)

def _boundaries(client, tool, seed):
    boundaries(client, tool, seed = seed, formats = True)

def _cancelled_calls(client, tool, seed):
    valid = cases(client.tool(tool).get("inputSchema"), seed, revision = client.protocol)
    if not valid:
        skip("no valid arguments could be made for " + tool)
    cancelled_calls(client, tool, valid[0]["args"])

def _note_reach(client, chosen, revisions):
    """Notes what keeps some clients from a server that breaks no rule."""
    if not chosen and revisions == [MODERN]:
        probe.note("no_handshake", "the server speaks only revision %s, which has no handshake" % MODERN)
    if client.transport == "ws":
        probe.note("unexplained", "the server speaks WebSocket, which the specification does not define")

def _legacy_too(client):
    """Lists the newest revision with a handshake that a server of the modern era speaks as well."""
    if client.protocol != MODERN:
        return []
    tried = probe.attempt(lambda: probe.exchange(client, [initialize(LEGACY[-1])]).replies[0].data)
    probe.should(not tried.error, "initialize got no answer, so only the modern era is checked: %s" % tried.error, "if the server has no handshake, answer with an error that names its revisions")
    agreed = member(tried.value, "result", "protocolVersion")
    return [agreed] if agreed in LEGACY else []

def _register(entry, shared, known):
    """A check that only reads lists shares a connection. Any other has its own, as it may upset the server."""

    def run(client, ctx):
        _judge(entry.name, lambda: probe.for_clients(lambda: entry.run(client, ctx), entry.name, era = entry.era), known)

    if entry.server:
        test(run, name = entry.name, server = entry.server, serial = entry.serial)
    else:
        test(lambda ctx: run(shared, ctx), name = entry.name)

def _judge(name, check, known):
    if name not in known and name.split("@")[0] not in known:
        check()
        return
    found = probe.attempt(check)
    if found.error or found.warnings:
        skip("known failure: " + (found.error.message if found.error else found.warnings[0]))
    probe.should(False, "%s is listed as a known failure, but passes" % name, "take it off the list, or list it with the @ of the case that fails")
