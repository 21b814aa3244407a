"""Every check of a server, as tests."""

load("@std/boundary.star", "boundaries")
load("@std/checks_agents.star", "AGENT_CHECKS")
load("@std/checks_features.star", "DEFINITION_CHECKS", "FEATURE_CHECKS")
load("@std/checks_http.star", "HTTP_CHECKS")
load("@std/checks_protocol.star", "PROTOCOL_CHECKS")
load("@std/contract.star", "keeps_contract")
load("@std/raw.star", "LEGACY", "MODERN", "era_of", "initialize", "member")

_SESSION_CHECKS = PROTOCOL_CHECKS + FEATURE_CHECKS + HTTP_CHECKS
_LIST_CHECKS = DEFINITION_CHECKS + AGENT_CHECKS

# Each check by its name, as a function of a client: checks.tool_schemas(client).
checks = struct(**{check.name: check.run for check in _SESSION_CHECKS + _LIST_CHECKS})

def suite(server, revision = None, known = [], call = [], contract = None):
    """Connects, and registers a test for each check that fits the server's transport and eras.

    revision limits the checks to one revision. known names the checks that are expected to fail or warn.
    call names the tools that may really be called. contract is the path of a contract file.
    """
    server = mcp.server(server, protocol = revision or None)
    first = mcp.connect(server)
    revisions = [first.protocol] + ([] if revision else _legacy_too(first))

    # Each entry is a name, a function of a client, and the server for a connection of its own.
    tests = []
    for spoken in revisions:
        pinned = mcp.server(server, protocol = spoken)
        for check in _SESSION_CHECKS:
            if era_of(spoken) in check.eras and (check.transports == None or first.transport in check.transports):
                tests.append(("%s@%s" % (check.name, era_of(spoken)), check.run, pinned))
    tests += [(check.name, check.run, None) for check in _LIST_CHECKS]
    if contract:
        tests.append(("contract", lambda client: keeps_contract(client, contract), None))

    names = [name for name, _, _ in tests] + ["boundaries@" + tool for tool in call]
    every = [check.name + era for check in _SESSION_CHECKS for era in ["", "@legacy", "@modern"]] + names + ["boundaries"]
    for name in known:
        if name not in every:
            fail("no check is called %r; those of this server are %s" % (name, ", ".join(names)))

    for name, run, own in tests:
        _register(name, run, own, first, known)
    for tool in set(call):
        _register_tool(tool, server, known)

def _legacy_too(client):
    """Lists the newest revision with a handshake that a server of the modern era speaks as well."""
    if client.protocol != MODERN:
        return []
    tried = probe.attempt(lambda: probe.exchange(client, [initialize(LEGACY[-1])]).replies[0].data)
    probe.should(not tried.error, "initialize got no answer, so only the modern era is checked: %s" % tried.error, "if the server has no handshake, answer with an error that names its revisions")
    agreed = member(tried.value, "result", "protocolVersion")
    return [agreed] if agreed in LEGACY else []

def _register(name, run, own, shared, known):
    """A check that only reads lists shares a connection. Any other has its own, as it may upset the server."""
    if own:
        test(lambda client: _judge(name, lambda: run(client), known), name = name, server = own)
    else:
        test(lambda: _judge(name, lambda: run(shared), known), name = name)

def _register_tool(tool, server, known):
    name = "boundaries@" + tool
    test(
        lambda client, ctx: _judge(name, lambda: boundaries(client, tool, seed = ctx.randint(0, 1 << 30)), known),
        name = name,
        server = server,
        serial = True,
    )

def _judge(name, check, known):
    if name not in known and name.split("@")[0] not in known:
        check()
        return
    found = probe.attempt(check)
    if found.error or found.warnings:
        skip("known failure: " + (found.error.message if found.error else found.warnings[0]))
    probe.should(False, "%s is listed as a known failure, but passes" % name, "take it off the list, or list it with the @ of the case that fails")
