"""What the cases of a YAML or JSON suite need for their set-up calls and their checks of the final state."""

def clients_of(servers):
    """Returns a client for each of a dict of servers, by name. With one server or none, it connects to the test's own."""
    if len(servers) > 1:
        return {name: mcp.connect(server) for name, server in servers.items()}
    return {name: mcp.connect() for name in servers or [None]}

def client_for(clients, tool, server = None):
    """Returns the client of the named server, or else of the only one that lists the tool."""
    if server != None:
        if server not in clients:
            fail("the suite has no server %r" % server)
        return clients[server]
    if len(clients) == 1:
        return clients.values()[0]
    owners = [client for client in clients.values() if tool in [listed["name"] for listed in client.tools()]]
    if len(owners) != 1:
        fail("%d of the servers list the tool %r; name one with \"server\"" % (len(owners), tool))
    return owners[0]
