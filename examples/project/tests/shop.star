"""What the test files share."""

def _kettle():
    return mcp.connect("viewer").call("search", {"query": "Blue Kettle"}).data["items"][0]

# The product is looked up once, however many files use it.
kettle = fixture(_kettle, scope = "run")

def new_cart(client):
    return client.call("add_to_cart", {"sku": kettle()["sku"]}).data
