def echo(client, row):
    assert.eq(client.call("echo", row).text, row["message"])

test(echo, cases = csv.read(var("cases")), server = mcp.server(var("target")))
