"""The shop asks before it cancels an order. Each test runs on both kinds of protocol revision."""

defaults(server = [
    mcp.demo(name = "handshake", protocol = "2025-11-25"),
    mcp.demo(name = "stateless", protocol = "2026-07-28"),
])

ONE_KETTLE = {"items": [{"sku": "00742", "name": "Blue Kettle", "price": 34.5, "quantity": 1}], "total": 34.5}

def place_order(client):
    cart = client.call("add_to_cart", {"sku": "00742"}).data
    receipt = client.call("checkout", {"cart": cart["id"]}).data
    assert.subset(receipt, {"status": "paid", "total": cart["total"]})
    return {"order": receipt["order"]}

def test_confirming_cancels(client):
    order = place_order(client)
    result = client.call("cancel_order", order, elicit = elicit.accept({"confirm": True}))
    assert.eq(result.data, {"status": "cancelled", "reason": "changed my mind"})  # the form's default
    assert.contains(result.elicitations[0]["message"], order["order"])
    assert.eq(client.call("get_order", order).data["status"], "cancelled")

def test_declining_keeps_the_order(client):
    order = place_order(client)
    client.call("cancel_order", order, elicit = elicit.decline())
    assert.subset(client.call("get_order", order).data, dict(ONE_KETTLE, status = "paid"))

def test_a_function_reads_the_form(client):
    def last_reason(question):
        return {"confirm": True, "reason": question["requestedSchema"]["properties"]["reason"]["enum"][-1]}

    assert.eq(client.call("cancel_order", place_order(client), elicit = last_reason).data["reason"], "wrong item")
