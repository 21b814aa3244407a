"""Servers on the Python SDK: time and git."""

load("servers.star", "clock", "git")

def test_converts_time():
    client = mcp.connect(clock)
    converted = client.call("convert_time", {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}).data
    assert.matches(converted["target"]["datetime"], r"T21:00:00\+09:00$")
    assert.subset(converted, {"source": {"timezone": "UTC", "is_dst": False}, "target": {"timezone": "Asia/Tokyo", "is_dst": False}, "time_difference": "+9.0h"})
    client.call("get_current_time", {"timezone": "Nowhere/City"}, expect_error = "(?i)timezone")

def test_commits():
    repo = tmpdir()
    exec(["git", "init", "--quiet"], cwd = repo)
    write_file(repo + "/notes.txt", "first\n")
    client = mcp.connect(git)
    assert.contains(client.call("git_status", {"repo_path": repo}).text, "notes.txt")
    client.call("git_add", {"repo_path": repo, "files": ["notes.txt"]})
    committed = client.call("git_commit", {"repo_path": repo, "message": "Add notes"})
    assert.contains(committed.text, exec(["git", "rev-parse", "HEAD"], cwd = repo).stdout.strip())
    assert.eq(exec(["git", "show", "HEAD:notes.txt"], cwd = repo).stdout, "first\n")
    assert.eq(exec(["git", "log", "--format=%s"], cwd = repo).stdout, "Add notes\n")
