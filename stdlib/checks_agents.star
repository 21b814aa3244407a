"""Checks of what the specification allows, but what trips real clients and models."""

load("@std/raw.star", "define", "listed", "member", "require", "show", "some", "subschemas")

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

def _has_untyped_array(schema):
    return any([inner.get("type") == "array" and "items" not in inner for inner in subschemas(schema)])

def _providers(client):
    tools = [tool for tool in _tools(client) if type(tool.get("inputSchema")) == "dict"]
    for trips, problem, mend in [
        (
            lambda tool: any([keyword in tool["inputSchema"] for keyword in ["oneOf", "anyOf", "allOf"]]),
            "Anthropic refuses a whole request for a oneOf, anyOf or allOf at the root of an input schema",
            "list every property at the root, and check the combination in the tool",
        ),
        (
            lambda tool: not re.search(r"\A[A-Za-z_][A-Za-z0-9_-]{0,63}\z", str(tool.get("name"))),
            "some providers refuse the name",
            "use up to 64 letters, digits, _ and -, and start with a letter",
        ),
        (lambda tool: "properties" not in tool["inputSchema"], "some providers refuse an input schema without properties", 'add "properties": {}'),
        (lambda tool: _has_untyped_array(tool["inputSchema"]), "some providers refuse an array without items", 'say what it holds, if only with "items": {}'),
    ]:
        names = [show(tool.get("name")) for tool in tools if trips(tool)]
        probe.should(not names, "%s: %s" % (problem, some(names, ", ")), mend, findings = names)

def _tool_list_size(client):
    tools = _tools(client)
    size = len(json.encode([[tool.get(field) for field in ["name", "description", "inputSchema"]] for tool in tools]))
    probe.should(len(tools) <= _MOST_TOOLS, "the server has %d tools, and some providers take %d at most" % (len(tools), _MOST_TOOLS), "merge tools, or offer them in sets")
    probe.should(size <= _MOST_BYTES, "the tools' definitions take %d kB of every request to a model" % (size // 1000), "shorten descriptions and schemas to %d kB, or offer fewer tools" % (_MOST_BYTES // 1000))

def _go_client(client):
    if client.transport not in ["stdio", "http", "sse"]:
        skip("the Go SDK has no %s transport" % client.transport)
    problem = probe.go_client(client)
    probe.must(problem == None, "the official Go client cannot use the server: %s" % problem, "mend what the other checks find, and answer a server/discover that comes first, if only with error -32601")

AGENT_CHECKS = [
    define("descriptions", _descriptions),
    define("providers", _providers),
    define("tool_list_size", _tool_list_size),
    define("go_client", _go_client),
]
