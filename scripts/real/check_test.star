"""What `mcpe2e check` finds in published servers. Each failure stands beside the rule that it breaks."""

load("servers.star", "EVERYTHING", "MODULES", "PYTHON", "everything_on_port")

MCPE2E = "../../bin/mcpe2e"

# Transports, "Security Warning": servers must validate Origin.
ANY_ORIGIN = "origin@legacy"

# Transports, "Session Management": the id of a session that has ended must get 404. This server sends 400.
ENDED_SESSION = "ended_session@legacy"

def on_port(argv, path = "/mcp"):
    port = free_port()
    spawn(argv + [port], inherit_env = False, ready = "http://127.0.0.1:%d/" % port)
    return ["http://127.0.0.1:%d%s" % (port, path)]

def node(package, *args):
    return ["--", "node", MODULES + package + "/dist/index.js"] + list(args)

# Each server's arguments to check, and the checks that fail.
SERVERS = {
    "everything": (lambda: ["--call", "echo,get-sum", "--", "node", EVERYTHING], []),
    "everything over http": (lambda: [everything_on_port("streamableHttp", "/mcp")], [ENDED_SESSION, ANY_ORIGIN]),
    "everything over sse": (lambda: [everything_on_port("sse", "/sse")], [ANY_ORIGIN]),
    "everything 0.6": (lambda: node("server-everything-old"), []),
    "filesystem": (lambda: node("@modelcontextprotocol/server-filesystem", tmpdir()), []),
    "memory": (lambda: ["--call", "create_entities", "--env", "MEMORY_FILE_PATH=" + tmpdir() + "/graph.jsonl"] + node("@modelcontextprotocol/server-memory"), []),
    "context7": (lambda: node("@upstash/context7-mcp"), []),
    "time": (lambda: ["--", PYTHON + "mcp-server-time"], []),
    "git": (lambda: ["--", PYTHON + "mcp-server-git"], []),
    "python sdk": (lambda: ["--", PYTHON + "python", "sdk/server.py"], []),
    "python sdk over http": (lambda: ["--call", "add"] + on_port([PYTHON + "python", "sdk/server.py"]), []),
    "go sdk": (lambda: ["demo"], []),
    "go sdk over http": (lambda: on_port([MCPE2E, "demo", "--http"]), []),
    "go sdk over sse": (lambda: on_port([MCPE2E, "demo", "--http"], "/sse"), []),
    "go sdk through the proxy": (lambda: on_port([MCPE2E, "proxy", "demo", "--http"]), []),
}

def findings(row):
    target, failing = SERVERS[row["server"]]
    report = tmpdir() + "/report.json"
    ended = exec([MCPE2E, "check", "--no-save", "--quiet", "--json", report] + target(), check = False)
    tests = json.decode(read_file(report))["tests"]
    failed = {test["name"]: test["error"]["message"] for test in tests if test.get("error")}
    assert.eq(sorted(failed), failing, msg = str(failed))
    assert.eq(ended.code, 1 if failing else 0)
    assert.ge(len([test for test in tests if test["status"] == "passed"]), 18)

# Each check starts its server afresh, which takes Python seconds.
SLOW = ["time", "git", "python sdk"]

def check_each(name, servers, tags):
    test(findings, name = name, cases = [{"server": server} for server in servers], key = "server", tags = tags, serial = True, timeout = "10m")

check_each("findings", [server for server in SERVERS if server not in SLOW], [])
check_each("findings_over_python_stdio", SLOW, ["slow"])
