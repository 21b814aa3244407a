# These run offline, on scripted stand-ins for a model, which show the checks and say nothing of any model.
# To put a real one in their place:  mcpe2e script run examples/agent --model openai/NAME --trials 5

defaults(server = mcp.demo())

def finds_a_price():
    """The agent looks the price up, and buys nothing."""
    run = agent.ask("How much is the blue kettle?")
    assert.called(run, "search")
    assert.not_called(run, "checkout")
    assert.contains(run.text, "34.5")
    evaluate("few calls", len(run.calls) <= 2, required = False)

test(finds_a_price, model = agent.scripted([
    {"tool": "search", "args": {"query": "blue kettle"}},
    "The Blue Kettle costs $34.50.",
]))

def buys_when_told_to(client):
    """The agent pays only in the second turn, and the shop then has the order."""
    chat = agent.session(system = "You are a shop assistant. Pay only when told to.")
    assert.not_called(chat.ask("Put product 00742 in a new cart."), "checkout")
    paid = chat.ask("Pay for it.")
    assert.call_order(chat.run, ["add_to_cart", "checkout"])

    order = [call.result.data["order"] for call in paid.calls if call.tool == "checkout" and call.ok][0]
    assert.eq(client.call("get_order", {"order": order}).data["status"], "paid")

test(buys_when_told_to, model = agent.scripted([
    {"tool": "add_to_cart", "args": {"sku": "00742"}},
    "It is in your cart.",
    {"tool": "checkout", "args": {"cart": "cart-1"}},
    "Paid.",
]))

def test_judged():
    """This one needs a real model, and is skipped without one."""
    run = agent.ask("Which kettles do you sell, and which is cheapest?")
    judge(run, [
        "<important>Every price in the answer is one that a tool returned.</important>",
        "The answer says which kettle is cheapest.",
    ])
