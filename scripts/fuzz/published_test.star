"""The fuzzer must find the known faults of pinned published servers, and none in two that have none."""

REAL = "../../.cache/real/"
FAULTY = "../../.cache/fuzz/"

# A run ends at its number of calls. The time only bounds it on a busy machine.
MAX_TIME = var("max_time", "5m")

def node(folder, package, args = [], env = None, write = []):
    main = "%snpm/node_modules/%s/dist/index.js" % (folder, package)
    return mcp.server(command = "node", args = [main] + args, env = env, sandbox = {"read": [folder + "npm"], "write": write})

def python(environment, program, args = [], **sandbox):
    return mcp.server(command = environment + "/bin/" + program, args = args, sandbox = {"read": [environment]} | sandbox)

def findings(server, seed = 1, max_calls = 400, **options):
    """Lists KIND@TOOL for each finding, counting every tool of one that has several."""
    report = fuzz(server, allow_writes = True, seed = seed, max_calls = max_calls, max_time = MAX_TIME, check = False, **options)
    print("\n".join(report.summary + [found.message + "\n" + found.script for found in report.findings]))
    return report, [found.kind + "@" + tool for found in report.findings for tool in [found.tool] + found.also]

def must_find(names, server, **options):
    _, found = findings(server, **options)
    for name in names:
        assert.contains(found, name)

def test_memory():
    server = node(REAL, "@modelcontextprotocol/server-memory", env = {"MEMORY_FILE_PATH": "/tmp/graph.jsonl"})
    must_find(["lost_write@create_entities"], server, max_calls = 1500)

def test_taskmanager():
    server = node(FAULTY, "@kazuph/mcp-taskmanager", env = {"TASK_MANAGER_FILE_PATH": "/tmp/tasks.json"})
    must_find(["lost_write@request_planning", "error_as_success@get_next_task"], server, max_calls = 1000)

def test_filesystem():
    server = node(REAL, "@modelcontextprotocol/server-filesystem", args = ["/home/sandbox"])
    must_find(["lost_write@edit_file"], server, scratch = "/home/sandbox", max_calls = 1200)

def test_sequential_thinking():
    server = node(FAULTY, "@modelcontextprotocol/server-sequential-thinking", env = {"DISABLE_THOUGHT_LOGGING": "true"})
    must_find(["crash@sequentialthinking"], server)

def test_sqlite():
    must_find(["error_as_success@read_query"], python(FAULTY + "sqlite", "mcp-server-sqlite", ["--db-path", "/tmp/data.db"]), max_calls = 100)

def test_time():
    must_find(["cancel@get_current_time"], python(FAULTY + "time", "mcp-server-time", ["--local-timezone", "UTC"]), max_calls = 50)

def test_exceptions_that_the_python_sdk_hides():
    server = python(REAL + "python", "python", ["sdk/faulty.py"], read = [REAL + "python", "sdk"])
    report, _ = findings(server, max_calls = 100)
    assert.eq({found.name: found.proven for found in report.findings}, {"crash@split_bill": True, "crash@price": False})

def test_a_negative_integer_of_zod():
    modules = REAL + "npm/node_modules"
    server = mcp.server(command = "node", args = ["sdk/faulty.cjs"], env = {"NODE_PATH": modules}, sandbox = {"read": [modules, "sdk"]})
    must_find(["crash@blanks"], server, max_calls = 100)

def must_be_clean(reached, server, **options):
    report, found = findings(server, **options)
    assert.eq(found, [])
    assert.ge(len([tool for tool in report.tools if tool.successes]), reached, "too few tools were reached for that to mean much")

def everything(row):
    must_be_clean(9, node(REAL, "@modelcontextprotocol/server-everything"), seed = row["key"])

def git(row):
    setup = """
        git config --global user.name Tester && git config --global user.email tester@example.com
        git init --quiet /tmp/repository && cd /tmp/repository && echo one > a.txt && git add a.txt && git commit --quiet -m one
    """
    server = python(REAL + "python", "mcp-server-git", setup = [setup])
    must_be_clean(6, server, seed = row["key"], args = {"repo_path": "/tmp/repository"}, scratch = "/tmp/repository")

SEEDS = [{"key": seed} for seed in range(1, 6)]

test(everything, cases = SEEDS)
test(git, cases = SEEDS)
