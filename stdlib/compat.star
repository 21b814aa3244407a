"""The four phases of `mcpe2e compat run`, which turns each entry of a registry into a call of define()."""

def define(target, register, mcpe2e):
    """Makes a test of one server, version and transport: direct, or through the gateway that `register` adapts."""

    def phases():
        problem = target["problem"]
        if problem:
            compat.unavailable(problem["message"], hint = problem.get("hint"), output = problem.get("stderr"))
        budgets = struct(**target["budgets"])

        step("registration")
        server = _start(target, budgets)
        route = _through(target, server, register, mcpe2e, budgets) if target["gateway"] else _direct(server, budgets)
        client = route.client
        client.protocol  # A client connects on first use, which must fall in this phase.

        step("discovery")
        tools, resources, prompts = _discover(client)
        assert.true(tools or resources or prompts, msg = "it offers no tool, resource or prompt")

        answers = []
        for sample in target["samples"] or []:
            step("invocation of " + sample["name"])
            name = route.tool_name(sample["name"])
            client.tool(name)
            answers.append((sample, client.call(name, sample["args"], timeout = route.call_budget)))

        step("validation")
        for sample, answer in answers:
            if sample["expect"]:
                assert.matches(answer.text, sample["expect"], msg = "the answer of " + sample["name"])
        _check_listed("tool", [route.tool_name(name) for name in target["expected_tools"] or []], [tool["name"] for tool in tools])
        _check_listed("resource", target["expected_resources"] or [], _uris(resources))
        if target["gateway"]:
            _check_nothing_lost(_direct(server, budgets).client, route, tools, resources, prompts)

        # The faults that a server may have for years come last, where they hide no new one.
        _check_tools(tools)
        assert.true(resources != None, msg = "it declares resources, but refuses resources/list")
        assert.true(prompts != None, msg = "it declares prompts, but refuses prompts/list")

    test(phases, name = target["name"], tags = target["tags"], timeout = target["timeout"], skip = target["skip"] or None)

def _start(target, budgets):
    """Gives what mcp.connect needs. A web server is started here, and one on stdio by whoever connects."""
    command, variables, folder = target["command"], dict(target["env"]), target["folder"] or tmpdir()
    if not target["sandbox"] and not target["folder"]:
        variables["HOME"] = folder
    if target["transport"] == "stdio":
        return {"name": target["label"], "command": command, "env": variables, "cwd": folder}
    port = str(free_port())
    if target["sandbox"]:
        command = command[:2] + ["--publish=" + port] + command[2:]
    spawn(
        [word.replace("{port}", port) for word in command],
        env = {name: value.replace("{port}", port) for name, value in variables.items()},
        inherit_env = False,
        cwd = folder,
        ready = "http://127.0.0.1:%s/" % port,
        timeout = budgets.start,
    )
    return {"name": target["label"], "url": "http://127.0.0.1:" + port + target["path"], "transport": target["transport"]}

def _start_budget(server, budgets):
    """On stdio nothing tells the start of a process from its handshake."""
    return 0 if "url" in server else budgets.start

def _direct(server, budgets):
    client = mcp.connect(startup_timeout = _start_budget(server, budgets) + budgets.registration, timeout = budgets.discovery, **server)
    return struct(client = client, tool_name = lambda name: name, call_budget = budgets.call)

def _through(target, server, register, mcpe2e, budgets):
    """A gateway lists the tools as it registers a server, and may open a session, so start a process, for each call."""
    start, url = _start_budget(server, budgets), server.get("url")
    if not url:
        port = free_port()
        url = "http://127.0.0.1:%d/mcp" % port
        command = server["command"]
        if target["sandbox"] == "bubblewrap":
            # With the proxy inside, every session finds the files and services as the one before left them.
            command = command[:2] + ["--publish=%d" % port, "--proxy"] + command[2:]
        else:
            command = [mcpe2e, "proxy", "--http", port, "--inherit-env", "--"] + command
        spawn(command, env = server["env"], inherit_env = False, cwd = server["cwd"], ready = url, timeout = start)
    entry = register(
        gateway = target["gateway"]["url"],
        name = target["label"],
        url = url,
        transport = server.get("transport", "http"),
        timeout = start + budgets.registration + budgets.discovery,
    )

    # ContextForge applies a client's log level to its whole process.
    client = mcp.connect(entry.server, name = target["gateway"]["name"], keep_log_level = True, startup_timeout = budgets.registration, timeout = budgets.discovery)
    return struct(client = client, tool_name = entry.tool_name, call_budget = start + budgets.call)

def _discover(client):
    """Lists tools, resources and prompts. Either of the last is None if refused, which does not keep the tools from being tried."""

    def unless_refused(kind):
        if kind not in client.capabilities:
            return []
        return getattr(client, kind)() if client.request(kind + "/list", check = False).ok else None

    return client.tools() if "tools" in client.capabilities else [], unless_refused("resources"), unless_refused("prompts")

def _uris(resources):
    return [resource.get("uri") for resource in resources or []]

def _check_tools(tools):
    seen = set()
    for tool in tools:
        name, schema = tool["name"], tool.get("inputSchema")
        assert.false(name in seen, msg = "two tools are named " + name)
        seen.add(name)
        assert.eq(schema.get("type") if type(schema) == "dict" else schema, "object", msg = "the type of the input schema of " + name)
        for key in ["inputSchema", "outputSchema"]:
            if tool.get(key) != None:
                assert.eq(probe.schema_error(tool[key]), None, msg = "the %s of %s cannot be used" % (key, name))

def _check_listed(what, wanted, listed):
    for name in wanted:
        assert.contains(listed, name, msg = "an expected %s is not listed" % what)

def _check_nothing_lost(direct, route, tools, resources, prompts):
    """An adapter says only how tools are renamed, so resources and prompts are counted."""
    own_tools, own_resources, own_prompts = _discover(direct)
    listed = [tool["name"] for tool in tools]
    assert.eq([tool["name"] for tool in own_tools if route.tool_name(tool["name"]) not in listed], [], msg = "the gateway leaves out tools of the server")
    assert.ge(len(resources or []), len(set(_uris(own_resources))), msg = "the gateway leaves out resources of the server")
    assert.ge(len(prompts or []), len(own_prompts or []), msg = "the gateway leaves out prompts of the server")
