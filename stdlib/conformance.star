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

# These are not repeated in the legacy era: descriptions decide no client's verdict, and the Go client chooses its own era.
_RUN_ONCE = ["descriptions", "go_client"]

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

    tests, last, legacy = [], [], None
    for spoken in revisions:
        pinned = mcp.server(server, protocol = spoken)
        if spoken != first.protocol:
            legacy = pinned
        for check in _SESSION_CHECKS:
            if era_of(spoken) in check.eras and (check.transports == None or first.transport in check.transports):
                is_hazardous = check in HAZARDOUS_CHECKS
                entry = _entry("%s@%s" % (check.name, era_of(spoken)), check.run, server = pinned, era = era_of(spoken), serial = is_hazardous)
                (last if is_hazardous else tests).append(entry)
    newest = era_of(first.protocol)
    for check in _LIST_CHECKS:
        tests += [_entry(check.name, check.run)] if check.name in _RUN_ONCE else _in_each_era(_entry(check.name, check.run, era = newest), legacy)
    if first.transport in ["http", "sse"]:
        tests += [_entry(check.name, check.run) for check in AUTHORIZATION_CHECKS]
    if contract:
        tests.append(_entry("contract", lambda client: keeps_contract(client, contract)))
    for tool in set(call):
        tests += _in_each_era(_tool_entry("boundaries", _boundaries, tool, server, newest), legacy)
        last += _in_each_era(_tool_entry("cancelled_calls", _cancelled_calls, tool, server, newest), legacy)
    tests += last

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
    return struct(name = name, run = lambda client, _: run(client), server = server, era = era, serial = serial, repeats = None)

def _tool_entry(check, run, tool, server, era):
    def run_seeded(client, ctx):
        if era_of(client.protocol) != era and tool not in [listed.get("name") for listed in client.tools()]:
            skip("revision %s does not list %s" % (client.protocol, tool))
        run(client, tool, ctx.randint(0, 1 << 30))

    return struct(name = check + "@" + tool, run = run_seeded, server = server, era = era, serial = True, repeats = None)

def _in_each_era(entry, legacy):
    """Lists a test of the newest era and, if legacy is a server, the same test on that. Most clients speak only the legacy era."""
    if not legacy:
        return [entry]
    return [entry, struct(name = entry.name + "@legacy", run = entry.run, server = legacy, era = "legacy", serial = entry.serial, repeats = entry.name)]

def _boundaries(client, tool, seed):
    boundaries(client, tool, seed = seed, formats = True)

def _cancelled_calls(client, tool, seed):
    valid = cases(client.tool(tool).get("inputSchema"), seed, revision = client.protocol)
    if not valid:
        skip("no valid arguments could be made for " + tool)
    cancelled_calls(client, tool, valid[0]["args"])

def _note_reach(client, chosen, revisions):
    """Notes what keeps some clients from a server that breaks no rule, and which clients might not choose the revision that the user did."""
    if chosen in LEGACY:
        probe.note("pinned_revision" if chosen == LEGACY[-1] else "unexplained", "only revision %s was checked, and the client would ask for a newer one" % chosen)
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
        _judge(entry, lambda: probe.for_clients(lambda: entry.run(client, ctx), entry.name, era = entry.era), known)

    if entry.server:
        test(run, name = entry.name, server = entry.server, serial = entry.serial)
    else:
        test(lambda ctx: run(shared, ctx), name = entry.name)

def _judge(entry, check, known):
    name = entry.name
    if name not in known and name.split("@")[0] not in known and entry.repeats not in known:
        check()
        return
    found = probe.attempt(check)
    if found.error or found.warnings:
        skip("known failure: " + (found.error.message if found.error else found.warnings[0]))

    # A known failure of the newest era need not recur in the legacy one.
    probe.should(entry.repeats and name not in known, "%s is listed as a known failure, but passes" % name, "take it off the list, or list it with the @ of the case that fails")
