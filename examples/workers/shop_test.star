# An ordinary load test. Nothing in it changes when --workers spreads it over several processes or machines.

defaults(server = mcp.demo())

def browse(client):
    assert.eq(client.call("search", {"query": "Blue Kettle"}).data["items"][0]["sku"], "00742")

def test_busy_shop():
    outcome = load(vus = 4, iterations = 200, mix = browse, thresholds = ["error_rate < 1%", "p95 < 5s"])
    assert.eq(outcome.tools["search"].count, 200)
