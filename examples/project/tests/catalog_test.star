load("shop.star", "kettle")

def test_both_identities_see_one_price(client):
    """client is the project's default server, admin."""
    for identity in [client, mcp.connect("viewer")]:
        product = identity.call("get_product", {"sku": kettle()["sku"]}).data
        assert.subset(product, {"sku": kettle()["sku"], "name": "Blue Kettle", "price": kettle()["price"]})
