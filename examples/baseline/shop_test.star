# The script checks answers only. A baseline adds the checks that nothing got slower or disappeared.

defaults(server = mcp.demo())

def test_prices(client):
    # A tool's median time can fail a run only if both runs called it at least 5 times.
    for _ in range(5):
        assert.eq(client.call("get_product", {"sku": "00742"}).data["price"], 34.5)

def test_sold_out_product_is_refused(client):
    client.call("add_to_cart", {"sku": "01377"}, expect_error = "sold out")
