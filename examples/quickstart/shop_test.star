# A workflow is written once, then runs as a test for each CSV row, and under load.

defaults(server = mcp.demo())

products = csv.read("products.csv", types = {"price": "float"})

def browse(client, row):
    """Search finds the product at its price."""
    found = client.call("search", {"query": row["name"]})
    assert.subset(found.data["items"][0], {"sku": row["sku"], "name": row["name"], "price": row["price"]})
    assert.len(found.data["items"], found.data["total"])

def buy(client, row):
    """Two of a product go into a cart, and are paid for."""
    step("cart")
    cart = client.call("add_to_cart", {"sku": row["sku"], "quantity": 2}).data
    assert.eq(cart["items"], [{"sku": row["sku"], "name": row["name"], "price": row["price"], "quantity": 2}])
    step("pay")
    order = client.call("checkout", {"cart": cart["id"]}).data
    assert.eq(order["status"], "paid")
    assert.close(order["total"], 2 * row["price"], 0.005)
    assert.eq(cart["total"], order["total"])

test(browse, cases = products, key = "sku", tags = ["smoke"])
test(buy, cases = products, key = "sku")

def test_sold_out_product_is_refused(client):
    """An error can be the right answer."""
    client.call("add_to_cart", {"sku": "01377"}, expect_error = "sold out")

def test_busy_hour():
    """The same functions under load, with their checks still on."""
    load(
        vus = 20,
        ramp = "1s",
        duration = "2s",
        think = "20ms",
        mix = {browse: 70, buy: 30},
        data = products,
        thresholds = {"all": ["error_rate < 1%"], "tool:checkout": ["p95 < 1s"]},
    )
