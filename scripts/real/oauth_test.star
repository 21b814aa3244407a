"""OAuth against the issuer of the official Python SDK."""

load("servers.star", "PYTHON")

def test_registers_signs_in_and_refreshes():
    port = free_port()
    url = "http://127.0.0.1:%d/mcp" % port
    spawn([PYTHON + "python", "sdk/protected.py", port], ready = url, timeout = "1m")
    assert.fails(mcp.connect(url, oauth = False).tools, kind = "auth")

    # A second sign-in, in place of a refresh, would leave a further refresh token unused.
    client = mcp.connect(url, oauth = {"grant": "authorization_code"})
    assert.eq([client.call("revoke").text for _ in range(2)], ["1", "1"])
