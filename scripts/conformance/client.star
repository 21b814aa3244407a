"""The client that the official conformance suite drives: one run a scenario, against the suite's mock server."""

scenario = env("MCP_CONFORMANCE_SCENARIO")
context = json.decode(env("MCP_CONFORMANCE_CONTEXT", "{}"))

# The mocks of the handshake revisions do not all answer with the revision that is asked for, so only the newest is pinned.
revision = env("MCP_CONFORMANCE_PROTOCOL_VERSION", "")
protocol = revision if revision == "2026-07-28" else None

def connect(**options):
    return mcp.connect(var("url"), protocol = protocol, **options)

def initialize():
    connect().tools()

def tools_call():
    assert.contains(connect().call("add_numbers", {"a": 5, "b": 3}).text, "8")

def elicitation_defaults():
    connect().call("test_client_elicitation_defaults", elicit = elicit.accept())

def sse_retry():
    connect().call("test_reconnection")

def request_metadata():
    connect(elicit = lambda _: elicit.decline(), sampling = lambda _: "", roots = []).tools()

def request_state():
    client = connect(elicit = lambda _: {"confirmed": True})
    for tool in ["test_mrtr_echo_state", "test_mrtr_no_state", "test_mrtr_unrelated", "test_mrtr_no_result_type"]:
        client.call(tool)

def standard_headers():
    client = connect()
    client.call(client.tools()[0]["name"])
    client.read(client.resources()[0]["uri"])
    client.prompt(client.prompts()[0]["name"])

def custom_headers():
    client = connect()
    for call in context["toolCalls"]:
        client.call(call["name"], call["arguments"])

def invalid_tool_headers():
    client = connect()
    for tool in client.tools():
        client.call(tool["name"], {"region": "us-west1"})

def schema_preservation():
    client = connect()
    client.call("json_schema_echo", {"schema": client.tool("json_schema_2020_12_tool")["inputSchema"]})

def authorize():
    oauth = {name: context[name] for name in ["client_id", "client_secret", "issuer"] if name in context}
    if "private_key_pem" in context:
        oauth["private_key"] = context["private_key_pem"]
    if not scenario.startswith("auth/client-credentials"):
        oauth.update(grant = "authorization_code", client_metadata_url = "https://conformance-test.local/client-metadata.json")
    client = connect(oauth = oauth)
    client.tools()
    client.call("test-tool")

scenarios = {
    "initialize": initialize,
    "tools_call": tools_call,
    "elicitation-sep1034-client-defaults": elicitation_defaults,
    "sse-retry": sse_retry,
    "request-metadata": request_metadata,
    "sep-2322-client-request-state": request_state,
    "http-standard-headers": standard_headers,
    "http-custom-headers": custom_headers,
    "http-invalid-tool-headers": invalid_tool_headers,
    "json-schema-ref-no-deref": initialize,
    "json-schema-2020-12-preservation": schema_preservation,
}

test(authorize if scenario.startswith("auth/") else scenarios[scenario], name = scenario)
