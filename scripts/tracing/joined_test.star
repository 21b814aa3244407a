defaults(server = mcp.server(command = "../../.cache/real/python/bin/python", args = ["server.py"], cwd = "."))

def test_the_server_joins_the_trace(client):
    first = client.call("trace_id").text
    assert.ne(first, "0" * 32)
    assert.eq(client.call("trace_id").text, first)
