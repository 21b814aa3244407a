"""The published servers that `make real-servers` installs."""

MODULES = "../../.cache/real/npm/node_modules/"
PYTHON = "../../.cache/real/python/bin/"
EVERYTHING = MODULES + "@modelcontextprotocol/server-everything/dist/index.js"

def node_server(name, package, args = [], env = None):
    return mcp.server(name = name, command = "node", args = [MODULES + package + "/dist/index.js"] + args, env = env)

everything = node_server("everything", "@modelcontextprotocol/server-everything")
everything_old = node_server("everything-0.6", "server-everything-old")
context7 = node_server("context7", "@upstash/context7-mcp")
clock = mcp.server(name = "time", command = PYTHON + "mcp-server-time")
git = mcp.server(name = "git", command = PYTHON + "mcp-server-git")

def everything_on_port(mode, path):
    """Starts server-everything as a web server, and gives its URL."""
    port = free_port()
    spawn(["node", EVERYTHING, mode], env = {"PORT": port}, inherit_env = False, ready = "http://127.0.0.1:%d/" % port)
    return "http://127.0.0.1:%d%s" % (port, path)

_http_url = fixture(lambda: everything_on_port("streamableHttp", "/mcp"))
_sse_url = fixture(lambda: everything_on_port("sse", "/sse"))

def everything_http():
    return mcp.server(_http_url(), name = "everything")

def everything_sse():
    return mcp.server(_sse_url(), name = "everything")

def memory():
    """Each connection has a knowledge graph of its own."""
    return node_server("memory", "@modelcontextprotocol/server-memory", env = {"MEMORY_FILE_PATH": tmpdir() + "/graph.jsonl"})

def filesystem_at(folder):
    return node_server("filesystem", "@modelcontextprotocol/server-filesystem", [folder])
