"""server-filesystem, with its effects checked on the disk."""

load("servers.star", "filesystem_at")

def test_writes_moves_and_reads():
    folder = tmpdir()
    client = mcp.connect(filesystem_at(folder))
    client.call("write_file", {"path": folder + "/a.txt", "content": "één\n"})
    assert.eq(read_file(folder + "/a.txt"), "één\n")
    client.call("create_directory", {"path": folder + "/sub"})
    client.call("move_file", {"source": folder + "/a.txt", "destination": folder + "/b.txt"})
    assert.eq(client.call("list_directory", {"path": folder}).text, "[FILE] b.txt\n[DIR] sub")
    write_file(folder + "/c.txt", "from outside")
    assert.eq(client.call("read_text_file", {"path": folder + "/c.txt"}).data, {"content": "from outside"})

def test_keeps_to_its_folder():
    inside, outside = tmpdir(), tmpdir()
    write_file(outside + "/other.txt", "not for this server")
    client = mcp.connect(filesystem_at(inside))
    client.call("read_text_file", {"path": outside + "/other.txt"}, expect_error = "Access denied")
    client.call("read_text_file", {"path": inside + "/missing.txt"}, expect_error = "ENOENT")
