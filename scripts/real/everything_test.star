"""The client's features against server-everything, over each transport."""

load("@std/catalog.star", "has_tools", "names")
load("servers.star", "everything", "everything_http", "everything_sse")

defaults(server = [everything, everything_http, everything_sse])

def test_session(client, ctx):
    transports = {"everything": "stdio", "everything_http": "http", "everything_sse": "sse"}
    assert.eq(client.transport, transports[ctx.server.name])
    assert.eq(client.protocol, "2025-11-25")
    assert.subset(client.capabilities, {"tools": {}, "resources": {"subscribe": True}})
    has_tools(client, ["echo", "get-sum", "get-structured-content"])
    assert.eq(client.request("ping").data, {})
    assert.eq(client.request("no/such", check = False).error.code, -32601)

def test_tools(client):
    step("text")
    assert.eq(client.call("echo", {"message": "hé \"there\" 🙂"}).text, "Echo: hé \"there\" 🙂")
    assert.eq(client.call("get-sum", {"a": 2, "b": 3}).text, "The sum of 2 and 3 is 5.")
    step("large")
    assert.len(client.call("echo", {"message": "x" * 2000000}).text, 2000006)
    step("structured")
    assert.eq(client.call("get-structured-content", {"location": "Chicago"}).data, {"temperature": 36, "conditions": "Light rain / drizzle", "humidity": 82})
    step("image")
    content = client.call("get-tiny-image").content
    assert.subset(content, [{"type": "text"}, {"type": "image", "mimeType": "image/png"}, {"type": "text", "text": "The image above is the MCP logo."}])
    assert.matches(content[1]["data"], "^iVBORw0KGgo")  # the PNG signature in base64
    step("errors")
    client.call("get-sum", {"a": "2", "b": 3}, expect_error = "Input validation error")
    client.call("get-summ", expect_error = "Tool get-summ not found")
    assert.fails(lambda: client.call("get-sum", {"a": "2", "b": 3}, validate = True), kind = "input_schema")

def test_progress_and_timeout(client):
    done = client.call("trigger-long-running-operation", {"duration": 0.3, "steps": 3})
    assert.eq([(p["progress"], p["total"]) for p in done.progress], [(1, 3), (2, 3), (3, 3)])
    assert.contains(done.text, "operation completed")
    assert.fails(lambda: client.call("trigger-long-running-operation", {"duration": 5, "steps": 1}, timeout = "200ms"), kind = "timeout")
    assert.eq(client.call("echo", {"message": "after"}).text, "Echo: after")

def test_resources_and_prompts(client):
    documents = client.resources()
    assert.len(documents, 7)
    assert.contains(client.read(documents[0]["uri"]).text, "Architecture")
    assert.contains([t["uriTemplate"] for t in client.resource_templates()], "demo://resource/dynamic/text/{resourceId}")
    assert.eq(client.read("demo://nothing", check = False).error.code, -32602)
    assert.contains(names(client.prompts()), "args-prompt")
    assert.eq(client.prompt("args-prompt", {"city": "Oslo"}).text, "What's weather in Oslo?")
    assert.eq(client.complete("completable-prompt", "department", "E"), ["Engineering"])

def test_logs(client):
    assert.contains(client.call("toggle-simulated-logging").text, "Started")
    assert.contains(client.wait_for("notifications/message")["params"], "level")
    assert.contains(client.call("toggle-simulated-logging").text, "Stopped")

def add(client, row):
    assert.eq(client.call("get-sum", row).text, row["answer"])

sums = csv.read("sums.csv")

test(add, cases = sums)

def test_load():
    outcome = load(vus = 5, iterations = 200, mix = add, data = sums, thresholds = ["error_rate < 1%"])
    assert.eq(outcome.tools["get-sum"].count, 200)
