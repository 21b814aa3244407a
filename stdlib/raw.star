"""What the checks share: messages written by hand, and careful reading of whatever comes back."""

MODERN = "2026-07-28"
LEGACY = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
META = "io.modelcontextprotocol/"

# What a server may list: the capability, the method, the result's member, what identifies an item, and the list's name in rules.
CATALOGS = {
    "tools": struct(capability = "tools", method = "tools/list", member = "tools", key = "name", name = "tools"),
    "prompts": struct(capability = "prompts", method = "prompts/list", member = "prompts", key = "name", name = "prompts"),
    "resources": struct(capability = "resources", method = "resources/list", member = "resources", key = "uri", name = "resources"),
    "resourceTemplates": struct(capability = "resources", method = "resources/templates/list", member = "resourceTemplates", key = "uriTemplate", name = "templates"),
}

_MOST_PAGES = 1000
_MOST_NAMED = 8

def era_of(revision):
    """Gives "legacy" for a revision that has a handshake, else "modern"."""
    return "legacy" if revision in LEGACY else "modern"

def define(name, run, eras = ["legacy", "modern"], transports = None):
    """Describes a check. Its function skips a client that it does not fit."""

    def fitting(client):
        if era_of(client.protocol) not in eras:
            skip("revision %s has no such rule" % client.protocol)
        if transports != None and client.transport not in transports:
            skip("the %s transport has no such rule" % client.transport)
        run(client)

    return struct(name = name, run = fitting, eras = eras, transports = transports)

def member(value, *path):
    """Follows keys into dicts, and gives None where the path ends early."""
    for key in path:
        value = value.get(key) if type(value) == "dict" else None
    return value

def show(value):
    """Gives a value as JSON, unless that is too long to read in a message."""
    text = json.encode(value)
    return text if len(text) <= 300 else "a %s of %d bytes" % (type(value), len(text))

def some(problems, separator = "; "):
    """Joins the first few of a list."""
    more = len(problems) - _MOST_NAMED
    return separator.join(problems[:_MOST_NAMED]) + (" (and %d more)" % more if more > 0 else "")

TYPES_MEND = "give each field the type that the specification's schema does, and leave out an optional one rather than send null"

def type_problems(client, method, result):
    """Lists where a result breaks the types of the client's revision, as structs of rule, message and allowed."""
    return probe.type_problems(client.protocol, method, result)

def is_result_field(problem):
    """Says whether a type problem is one that the check result_fields reports."""
    return re.search(r"^\w+/\w+/(resultType|ttlMs|cacheScope)$", problem.rule)

def by_rule(problems):
    """Returns the first message of each kind among structs of rule and message, as probe.must takes them."""
    return {problem.rule: problem.message for problem in reversed(problems)}

def report(problems, mend = TYPES_MEND):
    """Fails on structs of rule, message and allowed. It only warns of those that the specification allows."""
    for judge, allowed, advice in [(probe.should, True, "; this revision allows that, but clients refuse it"), (probe.must, False, "")]:
        found = [problem for problem in problems if problem.allowed == allowed]
        messages = [problem.message for problem in found]
        judge(not found, some(messages) + advice, mend, findings = messages, rule = by_rule(found))

def request(revision, method, params = {}, id = 7):
    """Writes a request, with what the revision demands."""
    if revision not in LEGACY:
        params = params | {"_meta": {META + "protocolVersion": revision, META + "clientCapabilities": {}}}
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}

def harmless(revision, id = 7):
    """Writes a request that every server must answer, and that does nothing."""
    return request(revision, "ping" if revision in LEGACY else "server/discover", id = id)

def initialize(revision):
    """Writes the request that opens a handshake."""
    params = {"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "mcpe2e", "version": "1"}}
    return {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}

INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}

def opening(revision):
    """Writes the messages that begin a connection."""
    return [initialize(revision), INITIALIZED] if revision in LEGACY else [harmless(revision, id = 1)]

def declares(client, capability):
    """Says whether the server declares a capability."""
    return client.capabilities.get(capability) != None

def require(client, capability):
    """Skips the test where the server does not declare a capability."""
    if not declares(client, capability):
        skip("the server declares no " + capability)

def pages(client, kind):
    """Gives the results of a list method, page by page, with nothing left out. Templates are optional."""
    catalog = CATALOGS[kind]
    if not declares(client, catalog.capability):
        return []
    found, cursors, params = [], set(), {}
    while True:
        reply = client.request(catalog.method, params, check = False)
        if kind == "resourceTemplates" and not found and not reply.ok and reply.error.code == -32601:
            return []
        probe.must(
            reply.ok,
            "the server declares %s, but %s fails%s: %s" % (catalog.capability, catalog.method, " on a cursor that it gave" if found else "", reply.error),
            "answer it, if only with an empty list, or stop declaring the capability",
            rule = "list_fails/" + catalog.name,
        )
        page = reply.raw
        if type(page.get(catalog.member)) != "list":
            problem = "the result of %s has no %r list" % (catalog.method, catalog.member)
            probe.must(False, problem, "send [] where there is nothing to list", rule = by_rule(type_problems(client, catalog.method, page)))
        found.append(page)
        cursor = page.get("nextCursor")
        if cursor == None or cursor == "" and client.protocol in LEGACY:
            return found
        probe.must(type(cursor) == "string", "%s gives the cursor %s" % (catalog.method, show(cursor)), "make nextCursor a string", rule = "wrong_type/%s/nextCursor" % catalog.name)
        probe.must(cursor not in cursors and len(found) < _MOST_PAGES, "the pages of %s never end" % catalog.method, "leave nextCursor out of the last page", rule = "endless_pages")
        cursors.add(cursor)
        params = {"cursor": cursor}

def listed(client, kind):
    """Gives every item of "tools", "prompts", "resources" or "resourceTemplates"."""
    items = [item for page in pages(client, kind) for item in page[kind]]
    catalog = CATALOGS[kind]
    for item in items:
        if type(item) != "dict":
            rules = by_rule(type_problems(client, catalog.method, {kind: [item]}))
            probe.must(False, "an item of %s is not an object" % catalog.method, "list definitions, not names", rule = rules)
    return items

def subschemas(schema):
    """Lists a JSON Schema and every schema inside it."""
    if type(schema) == "list":
        return [inner for item in schema for inner in subschemas(item)]
    if type(schema) != "dict":
        return []
    found = [schema]
    for keyword, value in schema.items():
        if keyword in ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"] and type(value) == "dict":
            found += subschemas(value.values())
        elif keyword not in ["default", "const", "enum", "examples"]:
            found += subschemas(value)
    return found
