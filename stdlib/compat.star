"""The four phases of `mcpe2e compat run`, which turns each entry of a registry into a call of define()."""

# A result that is slower than its limits is measured up to this many times, and the best time of each phase counts.
_MEASUREMENTS = 3

def define(target, register, mcpe2e):
    """Makes a test of one server, version and transport: direct, or through the gateway that `register` adapts."""

    def phases():
        problem = target["problem"]
        if problem:
            compat.unavailable(problem["message"], hint = problem.get("hint"), output = problem.get("stderr"))
        if target["report"]:
            _check(target, mcpe2e)
            return
        if target["unset"]:
            probe.should(False, "%s, so the calls that need a secret are skipped" % target["not_set"], "set it, or pass --require to make this an error")
        limits = target["limits"] or {}
        for _ in range(_MEASUREMENTS):
            stops = []
            times = _try(target, register, mcpe2e, stops)
            limits = {phase: limit for phase, limit in limits.items() if times.get(phase, 0) > limit}
            if not limits:
                break
            step("again")
            for stop in reversed(stops):
                stop()

    test(
        phases,
        name = target["name"],
        tags = target["tags"],
        timeout = target["timeout"],
        skip = target["skip"] or None,
        retries = target["retries"] or None,
        quarantine = target["quarantine"] or None,
    )

def _try(target, register, mcpe2e, stops):
    """Goes through the phases once, and returns the milliseconds of each. It adds to stops what ends the server."""
    budgets, began = struct(**target["budgets"]), {}

    def phase(name, detail = ""):
        step(name + detail)
        began.setdefault(name, compat.clock())

    def reach():
        phase("registration")
        server = _start(target, budgets, stops)
        route = _through(target, server, register, mcpe2e, budgets, stops) if target["gateway"] else _direct(server, budgets)
        route.client.protocol  # A client connects on first use, which must fall in this phase.
        stops.append(route.client.close)

        phase("discovery")
        return (server, route) + _discover(route.client)

    server, route, tools, resources, prompts = _reach_or_skip(target, budgets, reach) if target["may_refuse_dummy"] else reach()
    assert.true(tools or resources or prompts, msg = "it offers no tool, resource or prompt")

    answers = []
    for sample in target["samples"] or []:
        phase("invocation", " of " + sample["name"])
        name = route.tool_name(sample["name"])
        route.client.tool(name)
        answers.append((sample, route.client.call(name, sample["args"], timeout = route.call_budget)))

    phase("validation")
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

    ends = began.values()[1:] + [compat.clock()]
    return {name: end - start for (name, start), end in zip(began.items(), ends)}

def _reach_or_skip(target, budgets, reach):
    """Returns what reach does, or skips a server that does not work with a dummy secret. That excuses no fault of a gateway."""
    reached = probe.attempt(reach)
    if not reached.error:
        return reached.value
    if target["gateway"] and not probe.attempt(lambda: _discover(_direct(_start(target, budgets, []), budgets).client)).error:
        fail(reached.error.message)
    skip("%s, and the server does not work with a dummy value: %s" % (target["not_set"], reached.error.message))

def _check(target, mcpe2e):
    """Runs `mcpe2e check`, which writes the target's report. The variables go through the environment, where no list of processes shows them."""
    budgets = struct(**target["budgets"])
    server = _start(target, budgets, [])
    words = [mcpe2e, "check", "--quiet", "--no-save", "--jobs=1", "--seed=1", "--json", target["report"], "--config", target["report"] + ".config"]
    entry = {"type": server.get("transport", "stdio")}
    variables = {}

    def indirect(value):
        variables["MCPE2E_VALUE_%d" % len(variables)] = value
        return "${MCPE2E_VALUE_%d}" % (len(variables) - 1)

    if "url" in server:
        entry.update(url = server["url"], headers = {name: indirect(value) for name, value in server["headers"].items()})
    else:
        command = [indirect(word) for word in server["command"]]
        entry.update(command = command[0], args = command[1:], cwd = indirect(server["cwd"]), env = {name: indirect(value) for name, value in server["env"].items()})
    write_file(words[-1], json.encode({"mcpServers": {"checked": entry}}))
    ran = exec(words + ["checked"], check = False, env = variables, cwd = tmpdir())
    assert.true(file_exists(target["report"]), msg = "check wrote no report: " + ran.stderr)

def _start(target, budgets, stops):
    """Returns what mcp.connect needs. A web server is started here, and one on stdio by whoever connects."""
    port = "" if target["transport"] == "stdio" else str(free_port())
    fills = {"{port}": port} if port else {}
    for placeholder, name in target["secrets"].items():
        fills[placeholder] = target["dummy"] if name in (target["unset"] or []) else secret(name)

    def fill(text):
        for placeholder, value in fills.items():
            text = text.replace(placeholder, value)
        return text

    command, folder = [fill(word) for word in target["command"]], target["folder"] or tmpdir()
    variables = {name: fill(value) for name, value in target["env"].items()}
    if not target["sandbox"] and not target["folder"]:
        variables["HOME"] = folder
    if not port:
        return {"name": target["label"], "command": command, "env": variables, "cwd": folder}
    if target["sandbox"]:
        command = command[:2] + ["--publish=" + port] + command[2:]
    stops.append(spawn(command, env = variables, inherit_env = False, cwd = folder, ready = "http://127.0.0.1:%s/" % port, timeout = budgets.start).stop)
    scheme, transport = ("ws", "ws") if target["transport"] == "websocket" else ("http", target["transport"])
    return {
        "name": target["label"],
        "url": "%s://127.0.0.1:%s%s" % (scheme, port, target["path"]),
        "transport": transport,
        "headers": {name: fill(value) for name, value in (target["headers"] or {}).items()},
    }

def _start_budget(server, budgets):
    """On stdio nothing tells the start of a process from its handshake."""
    return 0 if "url" in server else budgets.start

def _direct(server, budgets):
    client = mcp.connect(startup_timeout = _start_budget(server, budgets) + budgets.registration, timeout = budgets.discovery, **server)
    return struct(client = client, tool_name = lambda name: name, call_budget = budgets.call)

def _through(target, server, register, mcpe2e, budgets, stops):
    """A gateway lists the tools as it registers a server, and may open a session, so start a process, for each call."""
    start, url, transport = _start_budget(server, budgets), server.get("url"), server.get("transport")

    # An adapter takes only an HTTP address with no headers, so a proxy stands in front of any other server.
    if transport not in ["http", "sse"] or server["headers"]:
        port = free_port()
        proxy = [mcpe2e, "proxy", "--http", port]
        if url:
            command = proxy + ["--transport", transport, url] + ["--header=%s: %s" % header for header in server["headers"].items()]
        elif target["sandbox"] == "bubblewrap":
            # With the proxy inside, every session finds the files and services as the one before left them.
            command = server["command"][:2] + ["--publish=%d" % port, "--proxy"] + server["command"][2:]
        else:
            command = proxy + ["--inherit-env", "--"] + server["command"]
        url, transport = "http://127.0.0.1:%d/mcp" % port, "http"
        stops.append(spawn(command, env = server.get("env"), inherit_env = False, cwd = server.get("cwd"), ready = url, timeout = budgets.start).stop)
    entry = register(
        gateway = target["gateway"]["url"],
        name = target["label"],
        url = url,
        transport = transport,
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
