defaults(server = mcp.server(url = env("NOTES") + var("variant", "/healthy"), name = "notes"))

def test_snapshot(client):
    made = client.call("create", {"text": "milk"})
    assert.snapshot({"text": client.call("get", {"id": made.data["id"]}).data["text"]})

def test_agent():
    run = agent.ask('create {"text": "milk"}; get {"id": "$id"}')
    judge(run, "milk")

def test_word():
    assert.eq(var("word", "tea"), "tea")

def test_skipped():
    skip("not today")
