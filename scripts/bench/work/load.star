# One call and one assertion an iteration. Variables choose the server and the load's shape.

tool = var("tool", "echo")
target = var("target")

def work(client):
    assert.eq(client.call(tool, {"message": "hello"}).text, "hello")

def test_load():
    load(
        server = mcp.server(target, tls = {"ca": var("ca")} if target.startswith("https") else None),
        mix = work,
        vus = int(var("users")),
        duration = var("duration"),
        think = var("think", "0s"),
        ramp = var("ramp", "0s"),
        sessions = int(var("sessions", 0)) or None,
    )
