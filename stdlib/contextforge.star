"""Registers a server in ContextForge, for `mcpe2e compat run --gateway`. For another gateway, give --adapter a file with its own register()."""

def register(gateway, name, url, transport, timeout):
    """Makes the gateway at one URL offer the server at another, until the test ends.

    transport is "http" or "sse", and timeout in seconds. Gives a struct of `server`, through which the
    gateway offers this server alone, and `tool_name`, a function from a tool's own name to the one it has there.
    """
    base = gateway.rstrip("/")
    headers = {"Authorization": "Bearer " + secret("MCPGATEWAY_BEARER_TOKEN")}

    def ask(method, path, body = None, timeout = timeout):
        reply = http.request(method, base + path, headers = headers, json = body, timeout = timeout)
        if reply.status == 401:
            compat.unavailable("the gateway refuses MCPGATEWAY_BEARER_TOKEN: " + reply.text)
        if not reply:
            fail("the gateway answered %s %s with %d: %s" % (method, path, reply.status, reply.text))
        return reply

    def create(path, body):
        id = ask("POST", path, body).data["id"]
        cleanup(lambda: ask("DELETE", path + "/" + id, timeout = "30s"))
        return id

    # The port keeps apart the versions and transports of one server.
    unique = "mcpe2e-" + re.search(r":(\d+)/", url).group(1)
    peer = create("/gateways", {"name": unique, "description": name, "url": url, "transport": "SSE" if transport == "sse" else "STREAMABLEHTTP"})

    def federated(kind):
        return [item for item in ask("GET", "/%s?limit=0&gateway_id=%s" % (kind, peer)).data if item.get("gatewayId") == peer]

    tools = federated("tools")
    virtual = create("/servers", {"server": {
        "name": unique,
        "associated_tools": [tool["id"] for tool in tools],
        "associated_resources": [resource["id"] for resource in federated("resources")],
        "associated_prompts": [prompt["id"] for prompt in federated("prompts")],
    }})
    names = {tool["originalName"]: tool["name"] for tool in tools}
    return struct(
        server = mcp.server(url = "%s/servers/%s/mcp" % (base, virtual), headers = headers, transport = "http"),
        tool_name = lambda name: names.get(name, name),
    )
