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

def test_passes_the_checks_of_authorization():
    port = free_port()
    url = "http://127.0.0.1:%d/mcp" % port
    spawn([PYTHON + "python", "sdk/protected.py", port], ready = url, timeout = "1m")
    report = json.decode(exec(["../../bin/mcpe2e", "check", url, "--no-save", "--quiet", "--json", "-"], check = False).stdout)
    assert.eq({test["name"]: (test["status"], test.get("warnings", [])) for test in report["tests"]}, {
        "check.star": ("passed", []),
        "credentials": ("failed", []),
        "missing_token": ("passed", []),
        "wrong_token": ("passed", []),
        "resource_metadata": ("passed", []),
        "issuer_metadata": ("passed", []),
    })
