# What happens when the connection to the demo shop is bad. Each fault strikes every reply, so the results do not vary.

port = free_port()
url = "http://127.0.0.1:%d/mcp" % port

# Over HTTP all clients share one shop, so a good connection can see what a bad one did.
spawn(["mcpe2e", "demo", "--http", "127.0.0.1:%d" % port], ready = url)
defaults(server = mcp.server(url, name = "shop"))

def connect_with(chaos):
    return mcp.connect(url, name = "shop", chaos = chaos)

def test_a_slow_reply_is_still_right():
    slow = connect_with({"latency": "300ms"})
    reply = slow.call("get_product", {"sku": "00742"})
    assert.eq(reply.data["name"], "Blue Kettle")
    assert.ge(reply.duration_ms, 300)

def test_a_lost_reply_times_out():
    lossy = connect_with({"drop": 1})
    assert.fails(lambda: lossy.call("get_product", {"sku": "00742"}, timeout = "500ms"), kind = "timeout")

def test_a_garbled_reply_is_rejected():
    garbled = connect_with({"malformed": 1})
    assert.fails(lambda: garbled.call("get_product", {"sku": "00742"}), kind = "protocol")

def test_a_retried_checkout_does_not_pay_twice(client):
    """The connection breaks after the shop has taken the payment, so the customer tries again."""
    cart = client.call("add_to_cart", {"sku": "00742"}).data["id"]
    broken = connect_with({"cut": 1})
    assert.fails(lambda: broken.call("checkout", {"cart": cart}), kind = "connect")
    client.call("checkout", {"cart": cart}, expect_error = "already")
