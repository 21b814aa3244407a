"""Checks on what a server offers."""

def names(items):
    """Gives the sorted names of a list of tools, prompts or resources."""
    return sorted([item["name"] for item in items])

def has_tools(client, wanted, exactly = False):
    """Checks that the server lists each of these tools and, with exactly = True, no other."""
    offered = names(client.tools())
    for name in wanted:
        assert.contains(offered, name, msg = "a tool is missing")
    if exactly:
        assert.eq(offered, sorted(wanted), msg = "the server has other tools too")

def read_only_tools(client):
    """Gives the tools that the server marks as changing nothing."""
    return [tool for tool in client.tools() if (tool.get("annotations") or {}).get("readOnlyHint") == True]
