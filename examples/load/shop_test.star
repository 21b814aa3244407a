# Ways to load the demo shop. The times are short so that the example is quick; real loads take minutes.

load("@std/profiles.star", "isolation", "spike")

defaults(server = mcp.demo())

products = [{"name": "Blue Kettle", "sku": "00742"}]

def browse(client, row):
    assert.eq(client.call("search", {"query": row["name"]}).data["items"][0]["sku"], row["sku"])

def buy(client, row):
    step("cart")
    cart = client.call("add_to_cart", {"sku": row["sku"]}).data
    step("pay")
    assert.eq(client.call("checkout", {"cart": cart["id"]}).data["status"], "paid")

def test_steady_arrivals():
    """Customers arrive on schedule however slow the shop is, so its delays cannot hide."""
    outcome = load(
        rate = 100,
        iterations = 100,
        mix = {browse: 3, buy: 1},
        data = products,
        thresholds = {"all": ["error_rate < 1%"], "step:pay": ["p95 < 2s"]},
    )
    assert.eq(outcome.tools["checkout"].count, 25)

def test_sudden_crowd():
    """The shop may slow down in the crowd, but must be quick again afterwards."""
    spike(
        browse,
        vus = 2,
        peak = 20,
        calm = "1s",
        rise = "100ms",
        hold = "1s",
        think = "10ms",
        data = products,
        thresholds = {"stage:peak": ["error_rate < 5%"], "stage:recovery tool:search": ["p95 < 2s"], "connect": ["max < 30s"]},
    )

def test_a_rush_beside_browsers():
    """Each scenario has its own users or rate, its own start and its own thresholds."""
    scenarios(
        scenario(browse, vus = 5, think = "20ms", duration = "600ms", data = products, thresholds = ["p95 < 2s"]),
        scenario(buy, name = "rush", rate = 100, start = "200ms", iterations = 20, data = products),
    )

def test_answers_reach_their_own_user():
    isolation("echo", "message", iterations = 200)

def test_capacity():
    """Finds the highest rate, up to max_rate, at which the rule holds."""
    found = capacity(mix = browse, data = products, thresholds = ["p95 < 2s"], min_rate = 50, max_rate = 100, duration = "400ms")
    print("the shop takes %d searches a second" % found.rate)
