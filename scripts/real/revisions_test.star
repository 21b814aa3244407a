"""Every revision, found out and pinned."""

load("servers.star", "context7", "everything", "everything_old")

def pinned(row):
    client = mcp.connect(everything, protocol = row["revision"])
    assert.eq(client.protocol, row["revision"])
    assert.eq(client.call("echo", {"message": "hi"}).text, "Echo: hi")

test(pinned, cases = [{"revision": revision} for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]], key = "revision")

def test_a_pin_is_a_demand():
    assert.fails(lambda: mcp.connect(everything_old, protocol = "2025-06-18").tools(), kind = "protocol")
    assert.fails(lambda: mcp.connect(everything, protocol = "2026-07-28").tools(), kind = "protocol")

def test_oldest_server_pages_its_resources():
    client = mcp.connect(everything_old)
    assert.eq(client.protocol, "2024-11-05")
    assert.len(client.resources(), 100)
    assert.eq(client.call("add", {"a": 2, "b": 3}).text, "The sum of 2 and 3 is 5.")

def test_server_of_both_eras():
    modern, legacy = mcp.connect(context7), mcp.connect(context7, protocol = "2025-11-25")
    assert.eq((modern.protocol, legacy.protocol), ("2026-07-28", "2025-11-25"))
    assert.eq([tool["name"] for tool in modern.tools()], [tool["name"] for tool in legacy.tools()])
    assert.eq(modern.call("no-such-tool", check = False).error.code, -32602)
