"""Checks of what the specification allows, but what trips real clients and models."""

load("@std/raw.star", "LEGACY", "MODERN", "define", "harmless", "initialize", "listed", "member", "require", "show", "some", "subschemas")

# OpenAI takes no more tools in one request.
_MOST_TOOLS = 128

# Some 12,000 tokens, at four bytes to a token.
_MOST_BYTES = 50000

def _tools(client):
    require(client, "tools")
    return listed(client, "tools")

def _is_blank(text):
    return type(text) != "string" or not text.strip()

def _descriptions(client):
    tools = _tools(client)
    bare = [show(tool.get("name")) for tool in tools if _is_blank(tool.get("description"))]
    probe.should(not bare, "these tools have no description: " + some(bare, ", "), "say what each does and when to use it, as models choose by that", findings = bare)
    arguments = []
    for tool in tools:
        properties = member(tool, "inputSchema", "properties")
        for name, schema in properties.items() if type(properties) == "dict" else []:
            if _is_blank(member(schema, "description")) and member(schema, "$ref") == None and member(schema, "enum") == None:
                arguments.append("%s.%s" % (tool.get("name"), name))
    probe.should(not arguments, "these arguments have no description: " + some(arguments, ", "), "say what each means and what form it takes", findings = arguments)

def _has_array(schema, wanted):
    return any([inner.get("type") == "array" and wanted(inner) for inner in subschemas(schema)])

def _at_root(tool, *keywords):
    return any([keyword in tool["inputSchema"] for keyword in keywords])

def _name_rules(tool):
    name = str(tool.get("name"))
    faults = {
        "odd": not re.search(r"\A[A-Za-z0-9_.:-]+\z", name),
        "too_long": len(name) > 128,
        "dot": "." in name or ":" in name,
        "long": len(name) > 64,
        "start": not re.search(r"\A[A-Za-z_]", name),
    }
    return ["tool_name/" + fault for fault, found in faults.items() if found]

def _odd_arguments(tool):
    properties = tool["inputSchema"].get("properties")
    return [name for name in (properties if type(properties) == "dict" else []) if not re.search(r"\A[A-Za-z0-9_.-]{1,64}\z", name)]

# Each is a function that lists the rules which a tool breaks, the problem, and what to do about it.
_PROVIDER_RULES = [
    (
        lambda tool: _at_root(tool, "oneOf", "anyOf", "allOf") and ["root_keyword/combination"],
        "Anthropic refuses a whole request for a oneOf, anyOf or allOf at the root of an input schema",
        "list every property at the root, and check the combination in the tool",
    ),
    (
        lambda tool: ["root_keyword/" + keyword for keyword in ["enum", "not"] if _at_root(tool, keyword)],
        "OpenAI refuses a whole request for a not or an enum at the root of an input schema",
        "leave it out, and check the arguments in the tool",
    ),
    (_name_rules, "some providers refuse the name", "use up to 64 letters, digits, _ and -, and start with a letter"),
    (
        lambda tool: _odd_arguments(tool) and ["argument_name"],
        "Anthropic refuses a whole request for the name of an argument",
        "use up to 64 letters, digits, _, - and ., and translate the name in the tool",
    ),
    (lambda tool: "properties" not in tool["inputSchema"] and ["no_properties"], "some providers refuse an input schema without properties", 'add "properties": {}'),
    (
        lambda tool: _has_array(tool["inputSchema"], lambda array: "items" not in array) and ["no_items"],
        "some providers refuse an array without items",
        'say what it holds, if only with "items": {}',
    ),
    (
        lambda tool: _has_array(tool["inputSchema"], lambda array: type(array.get("items")) == "list") and ["tuple_items"],
        "providers refuse a whole request for items that is a list of schemas, whatever the dialect",
        "give items one schema, with minItems and maxItems",
    ),
]

def _providers(client):
    tools = [tool for tool in _tools(client) if type(tool.get("inputSchema")) == "dict"]
    for rules_of, problem, mend in _PROVIDER_RULES:
        names, rules = [], {}
        for tool in tools:
            broken = rules_of(tool)
            if broken:
                name = show(tool.get("name"))
                names += ["%s of %s" % (show(argument), name) for argument in _odd_arguments(tool)] if broken == ["argument_name"] else [name]
                rules = {rule: "%s: %s" % (problem, names[-1]) for rule in broken} | rules
        probe.should(not names, "%s: %s" % (problem, some(names, ", ")), mend, findings = names, rule = rules)

def _tool_list_size(client):
    tools = _tools(client)
    size = len(json.encode([[tool.get(field) for field in ["name", "description", "inputSchema"]] for tool in tools]))
    probe.should(len(tools) <= _MOST_TOOLS, "the server has %d tools, and some providers take %d at most" % (len(tools), _MOST_TOOLS), "merge tools, or offer them in sets", rule = "many_tools")
    probe.should(size <= _MOST_BYTES, "the tools' definitions take %d kB of every request to a model" % (size // 1000), "shorten descriptions and schemas to %d kB, or offer fewer tools" % (_MOST_BYTES // 1000))

def _exits_on_discover(client):
    error = probe.attempt(lambda: probe.exchange(client, [harmless(MODERN, id = 2), initialize(client.protocol)])).error
    return error != None and error.kind == "server_exited"

def _go_client(client):
    if client.transport not in ["stdio", "http", "sse"]:
        skip("the Go SDK has no %s transport" % client.transport)
    problem = probe.go_client(client)
    message = "the official Go client cannot use the server: %s" % problem

    # The specification does not say what a legacy server must do with a request that comes before the handshake.
    if problem and client.protocol in LEGACY and not probe.go_client(client, protocol = client.protocol):
        rule = "discover_first"
        if client.transport == "stdio":
            rule += "/unanswered" if "still waiting" in problem else "/exits" if _exits_on_discover(client) else ""
        probe.should(False, message, "answer a server/discover that comes before initialize, if only with error -32601, as newer clients begin with it", rule = rule)
        return
    probe.must(problem == None, message, "fix what the other checks find, and answer a server/discover that comes first, if only with error -32601")

AGENT_CHECKS = [
    define("descriptions", _descriptions),
    define("providers", _providers),
    define("tool_list_size", _tool_list_size),
    define("go_client", _go_client),
]
