"""The official TypeScript client, against the demo and through the proxy."""

load("servers.star", "EVERYTHING", "MODULES", "everything_on_port")

MCPE2E = "../../bin/mcpe2e"

def typescript(target, tool, args = {}):
    seen = json.decode(exec(["node", "sdk/client.cjs", tool, json.encode(args)] + target, env = {"NODE_PATH": MODULES}).stdout)

    # This client handles a reply before a notification that precedes it in the same read, and then complains of that.
    assert.eq([error for error in seen["errors"] if "progress notification for an unknown token" not in error], [])
    assert.contains(seen["tools"], tool)
    assert(seen["prompts"] and seen["contents"])
    assert.false(seen["result"].get("isError"))
    return seen

def served(argv, path = "/mcp"):
    port = free_port()
    spawn([MCPE2E, argv[0], "--http", port] + argv[1:], ready = "http://127.0.0.1:%d/" % port)
    return ["http://127.0.0.1:%d%s" % (port, path)]

TO_DEMO = {
    "stdio": lambda: [MCPE2E, "demo"],
    "http": lambda: served(["demo"]),
    "sse": lambda: served(["demo"], "/sse"),
    "proxy, stdio to stdio": lambda: [MCPE2E, "proxy", "demo"],
    "proxy, http to stdio": lambda: served(["proxy", "demo"]),
}

def demo(row):
    found = typescript(TO_DEMO[row["way"]](), "search", {"query": "kettle"})["result"]["structuredContent"]
    assert.eq(found, mcp.connect("demo").call("search", {"query": "kettle"}).data)

test(demo, cases = [{"way": way} for way in TO_DEMO], key = "way")

BACKS = {
    "stdio": lambda: ["--", "node", EVERYTHING],
    "http": lambda: [everything_on_port("streamableHttp", "/mcp")],
    "sse": lambda: [everything_on_port("sse", "/sse")],
}

def questions_and_progress(row):
    """The server's own requests and notifications cross the proxy."""
    proxy = ["proxy"] + BACKS[row["back"]]()
    target = served(proxy) if row["front"] == "http" else [MCPE2E] + proxy
    assert.contains(str(typescript(target, "trigger-elicitation-request")["result"]), "Name: Ada")
    assert.contains(str(typescript(target, "trigger-sampling-request", {"prompt": "ping"})["result"]), "pong")
    assert.ge(typescript(target, "trigger-long-running-operation", {"duration": 0.6, "steps": 3})["progress"], 1)

test(questions_and_progress, cases = [{"way": front + " to " + back, "front": front, "back": back} for front in ["stdio", "http"] for back in BACKS], key = "way")
