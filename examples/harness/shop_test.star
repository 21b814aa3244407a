"""Claude Code uses the demo shop, with a scripted model behind it. Needs Node.js, and claude on the PATH."""

port = free_port()
model_url = "http://127.0.0.1:%d" % port
spawn(["node", "model.js", port], ready = model_url)

defaults(
    server = mcp.demo(),
    model = agent.harness("claude-code", env = {"ANTHROPIC_BASE_URL": model_url, "ANTHROPIC_API_KEY": "not-a-real-key"}),
    timeout = "5m",
)

def test_fills_a_cart(client):
    chat = agent.session()
    price = chat.ask("How much is the blue kettle?")
    assert.called(price, "search")
    assert.contains(price.text, "34.5")

    added = chat.ask("Put two in a cart.")
    assert.called(added, "add_to_cart")
    assert.not_called(chat.run, "checkout")

    # The agent's calls went over this test's own connection, so the test can look at the cart that it left.
    cart = [call.result.data["id"] for call in added.calls if call.tool == "add_to_cart" and call.ok][-1]
    assert.eq(client.call("view_cart", {"cart": cart}).data["total"], 69)
