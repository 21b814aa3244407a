"""Who may do what in a shop that is behind OAuth. Needs Node.js, and mcpe2e on the PATH."""

def start_shop():
    """Starts the demo shop behind gateway.js, and returns the gateway's address."""
    address = "127.0.0.1:%d" % free_port()
    upstream = "http://%s/mcp" % address
    spawn(["mcpe2e", "demo", "--http", address], ready = upstream)
    port = free_port()
    origin = "http://127.0.0.1:%d" % port
    spawn(["node", "gateway.js", port, upstream], ready = origin)
    return origin

ORIGIN = start_shop()
SHOP = ORIGIN + "/mcp"

# Read a real secret from the environment, with secret("SHOP_SECRET").
BUYER = {"client_id": "buyer", "client_secret": "buyer-secret"}
VISITOR = {"client_id": "visitor", "client_secret": "visitor-secret"}
KETTLE = {"sku": "00742"}

def test_a_buyer_can_fill_a_cart():
    buyer = mcp.connect(SHOP, oauth = BUYER)
    assert.eq(buyer.call("add_to_cart", KETTLE).data["total"], 34.5)

def test_a_visitor_can_only_look():
    visitor = mcp.connect(SHOP, oauth = VISITOR)
    assert.eq(visitor.call("get_product", KETTLE).data["name"], "Blue Kettle")
    assert.fails(lambda: visitor.call("add_to_cart", KETTLE), kind = "auth", match = "403")

def test_no_token_is_refused():
    assert.fails(mcp.connect(SHOP, oauth = False).tools, kind = "auth", match = "401")

def test_a_wrong_secret_is_refused():
    impostor = mcp.connect(SHOP, oauth = dict(BUYER, client_secret = "wrong-secret"))
    assert.fails(impostor.tools, kind = "auth", match = "invalid_client")

def test_a_revoked_token_is_replaced():
    origin = start_shop()  # This test has its own shop, so that it revokes no other test's token.
    buyer = mcp.connect(origin + "/mcp", oauth = BUYER)
    for _ in range(2):
        assert.eq(buyer.call("get_product", KETTLE).data["name"], "Blue Kettle")
        assert.eq(json.decode(http.post(origin + "/revoke-all").text), {"revoked": 1})
