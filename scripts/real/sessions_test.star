"""Sessions with real servers: discovery under load, what they share, and what they leave behind."""

load("servers.star", "context7", "everything", "everything_http", "everything_old", "memory")

def discovery_under_load():
    def discover(client):
        assert.contains([tool["name"] for tool in client.request("tools/list").data["tools"]], known)

    known = mcp.connect().tools()[0]["name"]
    outcome = load(mix = discover, vus = 10, iterations = 200, thresholds = ["p95 < 5s"])
    assert.eq((outcome.count, outcome.errors), (200, 0))

test(discovery_under_load, server = [everything_http, everything_old, context7])

def test_sessions_of_one_process_are_apart():
    """Each toggle would undo the other's, if the two clients shared a session."""
    for client in [mcp.connect(everything_http), mcp.connect(everything_http)]:
        assert.contains(client.call("toggle-simulated-logging").text, "Started")

def test_connections_have_their_own_state():
    first, second = mcp.connect(memory), mcp.connect(memory)
    entities = [{"name": "Gear", "entityType": "part", "observations": []}]
    assert.eq(first.call("create_entities", {"entities": entities}).data["entities"], entities)
    assert.eq(first.call("read_graph").data, {"entities": entities, "relations": []})
    assert.eq(second.call("read_graph").data, {"entities": [], "relations": []})

def leaves_no_process(ctx):
    """The old server outlives the end of its input, and so does the new one while it sends logs."""
    mark = ctx.unique()
    client = mcp.connect(env = {"LEAK_MARK": mark})
    if "toggle-simulated-logging" in [tool["name"] for tool in client.tools()]:
        assert.contains(client.call("toggle-simulated-logging").text, "Started")

    def marked():
        return exec(["sh", "-c", 'grep -lszxF "LEAK_MARK=$0" /proc/[0-9]*/environ', mark], check = False).stdout.split()

    assert.true(marked())
    client.close()
    assert.eq(marked(), [])

test(leaves_no_process, server = [everything, everything_old])
