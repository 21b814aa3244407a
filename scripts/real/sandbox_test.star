"""Real servers in the sandbox."""

load("servers.star", "MODULES", "PYTHON", "filesystem_at")

BWRAP = exec(["sh", "-c", "command -v bwrap"], check = False).stdout.strip() or "/usr/bin/bwrap"

def test_files_outside_are_hidden():
    compat.needs("bubblewrap", BWRAP)
    folder = tmpdir()
    write_file(folder + "/private.txt", "mine")
    server, path = filesystem_at("/"), {"path": folder + "/private.txt"}
    assert.eq(mcp.connect(server).call("read_text_file", path).text, "mine")
    mcp.connect(server, sandbox = {"read": [MODULES]}).call("read_text_file", path, expect_error = "ENOENT|does not exist")

def test_a_python_environment_needs_no_paths():
    compat.needs("bubblewrap", BWRAP)
    compat.needs("mcp-server-time", PYTHON + "mcp-server-time")
    client = mcp.connect(command = PYTHON + "mcp-server-time", sandbox = True)
    assert.eq(client.call("get_current_time", {"timezone": "UTC"}).data["timezone"], "UTC")
