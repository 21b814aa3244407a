"""What server-everything asks of its client, its subscriptions and its tasks, over each transport."""

load("servers.star", "everything", "everything_http", "everything_sse")

defaults(server = [everything, everything_http, everything_sse])

def test_form(client):
    tool = "trigger-elicitation-request"
    filled = client.call(tool, elicit = elicit.accept({"name": "Ada"}))
    assert.contains(filled.text, "- Name: Ada")
    assert.subset(filled.elicitations, [{"mode": "form", "action": "accept", "content": {"name": "Ada", "integer": 42}}])
    assert.contains(client.call(tool, elicit = elicit.decline()).text, "declined")
    assert.contains(client.call(tool, elicit = elicit.cancel()).text, "cancelled")
    assert.fails(lambda: client.call(tool, elicit = elicit.accept({})), kind = "assertion", match = "does not fit.*name")
    assert.fails(lambda: client.call(tool), kind = "assertion", match = "has no answer")

def test_url(client):
    tool, page = "trigger-url-elicitation", "https://example.com/consent"
    assert.eq(client.call(tool, {"url": page}, elicit = elicit.url()).elicitations[0]["url"], page)
    step("as an error")
    retried = client.call(tool, {"url": page, "errorPath": True}, elicit = elicit.sequence(elicit.url(), elicit.url()))
    assert.contains(retried.text, "completed the URL elicitation")
    assert.eq(client.call(tool, {"url": page, "errorPath": True}, elicit = elicit.decline(), check = False).error.code, -32042)

def test_sampling():
    client = mcp.connect(sampling = lambda request: request["messages"][0]["content"]["text"].upper())
    assert.contains(client.call("trigger-sampling-request", {"prompt": "ping", "maxTokens": 5}).text, "CONTEXT: PING")

def test_roots():
    client = mcp.connect(roots = [{"uri": "file:///srv/project", "name": "project"}])
    assert.matches(client.call("get-roots-list").text, r"(?s)\(1 total\).*file:///srv/project")

def test_subscription(client):
    uri = client.resources()[0]["uri"]
    client.subscribe(uri)
    assert.contains(client.call("toggle-subscriber-updates").text, "Started")
    assert.eq(client.wait_for("notifications/resources/updated")["params"]["uri"], uri)
    assert.contains(client.call("toggle-subscriber-updates").text, "Stopped")
    client.unsubscribe(uri)

def test_task(client):
    tool = "simulate-research-query"
    first_choice = lambda question: {"interpretation": question["requestedSchema"]["properties"]["interpretation"]["oneOf"][0]["const"]}
    report = client.call(tool, {"topic": "python", "ambiguous": True}, elicit = first_choice)
    assert.contains(report.text, "**Clarification**: " + report.elicitations[0]["content"]["interpretation"])
    assert.true(report.task)
    client.call(tool, {"topic": "python"}, task = False, expect_error = "requires task")
    assert.fails(lambda: client.call(tool, {"topic": "python"}, timeout = "500ms"), kind = "timeout", match = "runs as task")

def test_forms_under_load():
    def register(client, ctx):
        name = ctx.unique()
        assert.contains(client.call("trigger-elicitation-request", elicit = elicit.accept({"name": name})).text, "- Name: " + name + "\n")

    load(mix = register, vus = 5, iterations = 50, sessions = 2)
