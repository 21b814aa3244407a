"""A load on a TypeScript server must name the one tool whose pool saturates, and none where there is room."""

load("servers.star", "MODULES")

def shop(pool):
    return mcp.server(name = "pool", command = "node", args = ["sdk/pool.cjs"], env = {"NODE_PATH": MODULES, "POOL": pool})

def visit(client):
    for tool in ["search", "orders", "report"]:
        assert.eq(client.call(tool).text, tool)

def ramp_up(pool):
    return load(server = shop(pool), mix = visit, rate = 70, ramp = "14s", duration = "2s", thresholds = ["p95 < 1s"], check = False)

def test_a_saturated_pool_is_named_with_its_load():
    """Two connections of 50 ms can do 40 calls a second. A busy machine does fewer."""
    outcome = ramp_up(pool = 2)
    assert.eq([bend.tool for bend in outcome.slowed], ["orders"])
    assert.ge(outcome.slowed[0].load, 25)
    assert.le(outcome.slowed[0].load, 44)
    assert.false(outcome.passed)

def test_a_healthy_server_has_no_bottleneck():
    outcome = ramp_up(pool = 100)
    assert.eq(outcome.slowed, [])
    assert.true(outcome.passed)
