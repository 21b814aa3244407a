"""Checks of tools, prompts and resources. None calls a tool that exists, or reads a resource that does."""

load("@std/raw.star", "CATALOGS", "LEGACY", "declares", "define", "listed", "member", "pages", "require", "show", "some", "subschemas")

_NO_NAME = "mcpe2e_no_such_name"

def _capabilities(client):
    for kind, catalog in CATALOGS.items():
        if declares(client, catalog.capability):
            listed(client, kind)
            continue

        # A server may refuse what it does not declare in any way.
        offered = probe.attempt(lambda: client.request(catalog.method).raw.get(kind)).value
        probe.must(not offered, "%s lists items, but the server does not declare %s" % (catalog.method, catalog.capability), "declare it, or clients will never ask")

    if declares(client, "logging") and client.protocol in LEGACY:
        reply = client.request("logging/setLevel", {"level": "info"}, check = False)
        probe.should(reply.ok, "the server declares logging, but logging/setLevel fails: %s" % reply.error, "answer it, or stop declaring logging")
    if declares(client, "completions"):
        params = {"ref": {"type": "ref/prompt", "name": _NO_NAME}, "argument": {"name": _NO_NAME, "value": ""}}
        reply = client.request("completion/complete", params, check = False)
        probe.should(reply.ok or reply.error.code != -32601, "the server declares completions, but does not know completion/complete", "answer it, or stop declaring completions")

def _pagination(client):
    paged = {kind: pages(client, kind) for kind in CATALOGS}
    paged = {kind: found for kind, found in paged.items() if len(found) > 1}
    if not paged:
        skip("no list has a second page")
    for kind, found in paged.items():
        catalog = CATALOGS[kind]
        keys = [json.encode(member(item, catalog.key)) for page in found for item in page[kind]]
        probe.should(len(set(keys)) == len(keys), "the pages of %s repeat items" % catalog.method, "let each page begin where the one before it ended")
        reply = client.request(catalog.method, {"cursor": "mcpe2e: no such cursor"}, check = False)
        probe.should(not reply.ok and reply.error.code == -32602, "%s answers a cursor that it never gave with %s" % (catalog.method, _outcome(reply)), "refuse it with error -32602")

def _outcome(reply):
    if reply.ok:
        return "a success"
    return "error %d" % reply.error.code if reply.error.code != None else "a result with isError"

def _result_fields(client):
    results = {"server/discover": [client.request("server/discover").raw]} | {catalog.method: pages(client, kind) for kind, catalog in CATALOGS.items()}
    for method, found in results.items():
        for result in found:
            probe.must(result.get("resultType") == "complete", "the result of %s has no resultType" % method, 'add "resultType": "complete" to every result')
            probe.must(
                type(result.get("ttlMs")) == "int" and result["ttlMs"] >= 0 and result.get("cacheScope") in ["public", "private"],
                "the result of %s lacks a valid ttlMs or cacheScope" % method,
                'add them; "ttlMs": 0 and "cacheScope": "private" forbid caching',
            )
            probe.must(result["cacheScope"] == found[0]["cacheScope"], "the pages of %s differ in cacheScope" % method, "give every page the same")

def _unknown_tool(client):
    require(client, "tools")
    reply = client.request("tools/call", {"name": _NO_NAME, "arguments": {}}, check = False)
    problem, mend = "a call of a tool that does not exist gets " + _outcome(reply), "answer with JSON-RPC error -32602"
    probe.must(not reply.ok, problem, mend)
    probe.should(reply.error.code == -32602, problem, mend)

def _unknown_prompt(client):
    require(client, "prompts")
    reply = client.prompt(_NO_NAME, check = False)
    probe.should(not reply.ok and reply.error.code == -32602, "a prompt that does not exist gets " + _outcome(reply), "answer with error -32602")

def _unknown_resource(client):
    require(client, "resources")
    reply = client.read("mcpe2e-check://no/such/resource", check = False)
    judge, code = (probe.should, -32002) if client.protocol in LEGACY else (probe.must, -32602)

    # The code of the later revisions is no fault in the earlier ones: clients must be ready for both.
    judge(not reply.ok and reply.error.code in [code, -32602], "a resource that does not exist gets " + _outcome(reply), "answer with error %d" % code)

def _definitions(client):
    problems = []
    for kind, catalog in CATALOGS.items():
        for item in listed(client, kind):
            what = "%s in %s" % (show(item.get(catalog.key)), catalog.method)
            problems += ["%s has no %s" % (what, field) for field in set(["name", catalog.key]) if type(item.get(field)) != "string"]
            problems += ["the %s of %s is not a string" % (field, what) for field in ["title", "description", "mimeType"] if type(item.get(field, "")) != "string"]
            if type(item.get("uri")) == "string" and not re.search(r"^[A-Za-z][A-Za-z0-9+.-]*:\S*$", item["uri"]):
                problems.append("%s is not a URI" % what)
            arguments = item.get("arguments", []) if kind == "prompts" else []
            if type(arguments) != "list" or any([type(member(argument, "name")) != "string" for argument in arguments]):
                problems.append("the arguments of %s are not a list of objects with names" % what)
    probe.must(not problems, some(problems), "give each field the type that the specification's schema does, and leave out an optional one rather than send null", findings = problems)

def _is_self_contained(schema):
    """Says whether a schema can be judged without fetching another."""
    dialect = schema.get("$schema", "json-schema.org/")
    references = [inner["$ref"] for inner in subschemas(schema) if type(inner.get("$ref")) == "string"]
    return (type(dialect) != "string" or "json-schema.org/" in dialect) and all([reference.startswith("#") for reference in references])

def _tool_schemas(client):
    require(client, "tools")
    invalid, foreign = [], []
    for tool in listed(client, "tools"):
        for field in ["inputSchema"] + (["outputSchema"] if "outputSchema" in tool else []):
            schema, what = tool.get(field), "the %s of %s" % (field, show(tool.get("name")))
            needs_object = field == "inputSchema" or client.protocol in LEGACY
            if type(schema) != "dict" or needs_object and schema.get("type") != "object":
                invalid.append(what + ' is not of "type": "object"')
            elif probe.schema_error(schema):
                (invalid if _is_self_contained(schema) else foreign).append("%s: %s" % (what, probe.schema_error(schema)))
    probe.should(not foreign, some(foreign), "clients fetch no schema, so use a standard dialect and refer only to $defs", findings = foreign)
    probe.must(not invalid, some(invalid), 'write valid JSON Schema, in 2020-12 unless $schema says otherwise; a tool with no arguments takes {"type": "object"}', findings = invalid)

def _tool_names(client):
    require(client, "tools")
    names = [str(tool.get("name")) for tool in listed(client, "tools")]
    odd = [show(name) for name in names if not re.search(r"\A[A-Za-z0-9_.-]{1,128}\z", name)]
    probe.should(not odd, "these tool names are not of the advised form: " + some(odd, ", "), "use 1 to 128 letters, digits, _, - and .", findings = odd)
    ordered = sorted(names)
    repeated = set([show(name) for name, following in zip(ordered, ordered[1:]) if name == following])
    probe.should(not repeated, "several tools share a name: " + some(list(repeated), ", "), "give each its own, as only one of them can be called", findings = list(repeated))

def _header_marks(client):
    require(client, "tools")
    usable = [tool.get("name") for tool in client.tools()]
    unusable = [show(tool.get("name")) for tool in listed(client, "tools") if tool.get("name") not in usable]
    probe.must(
        not unusable,
        "clients must leave out these tools, for an invalid x-mcp-header: " + some(unusable, ", "),
        "mark only strings, integers and booleans that are reached through properties alone, each with a header name of its own",
        findings = unusable,
    )

FEATURE_CHECKS = [
    define("capabilities", _capabilities),
    define("pagination", _pagination),
    define("result_fields", _result_fields, eras = ["modern"]),
    define("unknown_tool", _unknown_tool),
    define("unknown_prompt", _unknown_prompt),
    define("unknown_resource", _unknown_resource),
    define("header_marks", _header_marks, eras = ["modern"], transports = ["http"]),
]

DEFINITION_CHECKS = [
    define("definitions", _definitions),
    define("tool_schemas", _tool_schemas),
    define("tool_names", _tool_names),
]
