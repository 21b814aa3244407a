"""The same server, outside and inside the sandbox. Needs Linux, bubblewrap, Node.js, and mcpe2e on the PATH."""

unconfined = mcp.server("node server.js", name = "unconfined")
sandboxed = mcp.server("node server.js", name = "sandboxed", sandbox = True)

def private_file():
    path = tmpdir() + "/diary.txt"
    write_file(path, "private")
    return path

def test_your_files_are_hidden():
    args = {"path": private_file()}
    assert.eq(mcp.connect(unconfined).call("read_file", args).text, "private")
    mcp.connect(sandboxed).call("read_file", args, expect_error = "ENOENT")

def test_a_shared_file_is_read_only():
    path = private_file()
    client = mcp.connect("node server.js", name = "sandboxed", sandbox = {"read": [path]})
    assert.eq(client.call("read_file", {"path": path}).text, "private")
    client.call("write_file", {"path": path, "text": "changed"}, expect_error = "EROFS")

def test_there_is_no_network():
    address = "127.0.0.1:%d" % free_port()
    args = {"url": "http://%s/mcp" % address}
    spawn(["mcpe2e", "demo", "--http", address], ready = args["url"])
    assert.contains(mcp.connect(unconfined).call("fetch", args).text, "HTTP")
    mcp.connect(sandboxed).call("fetch", args, expect_error = "ECONNREFUSED")

def test_too_much_memory_ends_the_server():
    client = mcp.connect("node server.js", name = "sandboxed", sandbox = {"memory_mb": 200})
    assert.true(client.tools())
    assert.fails(lambda: client.call("use_memory"), kind = "server_exited", match = "code 124")
