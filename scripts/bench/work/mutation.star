defaults(server = mcp.demo())

def buy(client, row):
    found = client.call("search", {"query": ""}).data
    assert.eq(found["total"], len(found["items"]))
    cart = client.call("add_to_cart", {"sku": "00742"}).data
    assert.eq(client.call("checkout", {"cart": cart["id"]}).data["status"], "paid")

test(buy, cases = [{"n": n} for n in range(100)], key = "n")
