"""Checks of tools, prompts and resources. None calls a tool that exists, or reads a resource that does."""

load("@std/raw.star", "CATALOGS", "LEGACY", "by_rule", "declares", "define", "is_result_field", "listed", "member", "pages", "report", "require", "show", "some", "subschemas", "type_problems")

_NO_NAME = "mcpe2e_no_such_name"
_JSON_TYPES = ["array", "boolean", "integer", "null", "number", "object", "string"]

def _capabilities(client):
    for kind, catalog in CATALOGS.items():
        if declares(client, catalog.capability):
            listed(client, kind)
            continue

        # A server may refuse what it does not declare in any way.
        offered = probe.attempt(lambda: client.request(catalog.method).raw.get(kind)).value
        probe.must(not offered, "%s lists items, but the server does not declare %s" % (catalog.method, catalog.capability), "declare the capability, or clients will never ask for the list", rule = "undeclared/" + catalog.capability)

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
            rules = by_rule([problem for problem in type_problems(client, method, result) if is_result_field(problem)])
            probe.must(result.get("resultType") == "complete", "the result of %s has no resultType" % method, 'add "resultType": "complete" to every result', rule = rules)
            probe.must(
                type(result.get("ttlMs")) == "int" and result["ttlMs"] >= 0 and result.get("cacheScope") in ["public", "private"],
                "the result of %s lacks a valid ttlMs or cacheScope" % method,
                'add them; "ttlMs": 0 and "cacheScope": "private" forbid caching',
                rule = rules,
            )
            probe.must(result["cacheScope"] == found[0]["cacheScope"], "the pages of %s differ in cacheScope" % method, "give every page the same cacheScope")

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

def _list_problems(client):
    """Lists the type problems of every page of every list."""
    return [problem for kind, catalog in CATALOGS.items() for page in pages(client, kind) for problem in type_problems(client, catalog.method, page)]

def _is_in_definition(problem):
    """Says whether a problem is one that the check definitions reports."""
    return re.search(r"^\w+/\w+/(tools|prompts|resources|resourceTemplates)/(name|uri|uriTemplate|title|description|mimeType|arguments|arguments/name)$", problem.rule)

def _is_schema_root(problem):
    """Says whether a problem is one that the check tool_schemas reports."""
    return re.search(r"^\w+/tools/tools/(input|output)Schema(/type)?$", problem.rule)

def _reply_types(client):
    report([problem for problem in _list_problems(client) if not (_is_in_definition(problem) or _is_schema_root(problem) or is_result_field(problem))])

def _definitions(client):
    problems = [problem for problem in _list_problems(client) if _is_in_definition(problem)]
    for item in listed(client, "resources"):
        if type(item.get("uri")) == "string" and not re.search(r"^[A-Za-z][A-Za-z0-9+.-]*:\S*$", item["uri"]):
            problems.append(struct(rule = "not_a_uri", message = "%s in resources/list is not a URI" % show(item["uri"]), allowed = False))
    report(problems)

def _is_self_contained(schema):
    """Says whether a schema can be judged without fetching another."""
    dialect = schema.get("$schema", "json-schema.org/")
    references = [inner["$ref"] for inner in subschemas(schema) if type(inner.get("$ref")) == "string"]
    return (type(dialect) != "string" or "json-schema.org/" in dialect) and all([reference.startswith("#") for reference in references])

def schema_rule(field, schema):
    """Names the kind of fault in a schema that cannot be used."""
    inner = subschemas(schema)
    if any([type(part.get("items")) == "list" for part in inner]) and not probe.schema_error(schema, revision = LEGACY[0]):
        return "tuple_items" if field == "inputSchema" else "bad_schema/output/tuple"
    kind = "invalid"
    if any([type(part.get("type")) == "string" and part["type"] not in _JSON_TYPES for part in inner]):
        kind = "type"
    elif any([type(part.get("$ref")) == "string" and probe.schema_ref(schema, part["$ref"]) == None for part in inner]):
        kind = "reference"
    return "bad_schema/%s/%s" % (field.removesuffix("Schema"), kind)

def _tool_schemas(client):
    require(client, "tools")
    invalid, foreign = [], []
    for tool in listed(client, "tools"):
        for field in ["inputSchema"] + (["outputSchema"] if "outputSchema" in tool else []):
            schema, what = tool.get(field), "the %s of %s" % (field, show(tool.get("name")))
            needs_object = field == "inputSchema" or client.protocol in LEGACY
            mistyped = [problem.rule for problem in type_problems(client, "tools/list", {"tools": [tool]}) if "/" + field in problem.rule]
            error = type(schema) == "dict" and probe.schema_error(schema, revision = client.protocol)
            if type(schema) != "dict" or needs_object and schema.get("type") != "object":
                invalid.append(struct(rule = (mistyped + ["unexplained"])[0], message = what + ' is not of "type": "object"'))
            elif error:
                problem = struct(rule = (mistyped + [schema_rule(field, schema)])[0], message = "%s: %s" % (what, error))
                (invalid if _is_self_contained(schema) else foreign).append(problem)
            elif field == "outputSchema" and client.protocol < "2025-11-25" and probe.schema_error(schema):
                probe.note(schema_rule(field, schema), what + " needs an older dialect than 2020-12, and declares none")
    for judge, problems, mend in [
        (probe.should, foreign, "clients fetch no schema, so use a standard dialect and refer only to $defs"),
        (probe.must, invalid, 'write valid JSON Schema, in 2020-12 unless $schema says otherwise; a tool with no arguments takes {"type": "object"}'),
    ]:
        messages = [problem.message for problem in problems]
        judge(not problems, some(messages), mend, findings = messages, rule = by_rule(problems))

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
    define("reply_types", _reply_types),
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
