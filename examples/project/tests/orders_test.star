load("shop.star", "kettle", "new_cart")

def test_cart_has_the_price(client):
    cart = new_cart(client)
    assert.eq(cart["items"], [{"sku": kettle()["sku"], "name": "Blue Kettle", "price": kettle()["price"], "quantity": 1}])
    assert.eq(cart["total"], kettle()["price"])

def checkout(client):
    order = client.call("checkout", {"cart": new_cart(client)["id"]}).data
    assert.subset(order, {"status": "paid", "total": kettle()["price"]})

test(checkout, tags = ["writes"])

def test_production_gets_no_write(client):
    """Even a test that lacks the tag cannot place an order there."""
    if env("SHOP_STAGE") != "production":
        skip("only production is read-only")
    cart = new_cart(client)["id"]
    assert.fails(lambda: client.call("checkout", {"cart": cart}), kind = "config", match = "read-only")
