# The published agents, with a scripted model behind them: see model/main.go for its orders.

port = free_port()
url = "http://127.0.0.1:%d" % port
spawn(["../../.cache/harness/model", port], ready = url)

MODULES = "../../.cache/harness/node_modules/"
KEY = "not-a-real-key"

def claude(**settings):
    return agent.harness(
        "claude-code",
        command = [MODULES + "@anthropic-ai/claude-code-linux-x64/claude"],
        version = "2.1.358",
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY},
        **settings
    )

def codex(**settings):
    return agent.harness("codex", command = [MODULES + ".bin/codex"], version = "0.177.3", env = {"OPENAI_BASE_URL": url + "/v1", "OPENAI_API_KEY": KEY}, **settings)

def gemini(**settings):
    return agent.harness(
        acp = [MODULES + ".bin/gemini", "--acp", "--skip-trust"],
        model = "gemini-2.5-flash",
        version = "0.72.0",
        env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY},
        **settings
    )

# Codex gives its own models their tools through JavaScript, and others as functions.
defaults(server = mcp.demo(), model = [claude(), codex(), codex(model = "scripted"), gemini()], timeout = "2m")

def test_a_session_calls_tools_and_remembers(client):
    chat = agent.session(system = "Be brief.")
    first = chat.ask('ORDER call add_to_cart {"sku": "00742", "quantity": 2}')
    assert.called(first, "add_to_cart", times = 1)
    assert.eq(first.calls[0].args, {"sku": "00742", "quantity": 2})
    cart = first.calls[0].result.data["id"]
    assert.contains(first.text, cart)
    assert.eq(client.call("view_cart", {"cart": cart}).data["total"], 69)

    second = chat.ask("ORDER recall")
    assert.contains(second.text, "add_to_cart")
    assert.eq(second.calls, [])
    assert.eq([first.usage.total_tokens, second.usage.total_tokens], [200, 100])

def test_a_broken_model_is_an_error():
    assert.fails(lambda: agent.ask("ORDER break"), kind = "model", match = "the model is broken")

WRITERS = [
    {"name": "claude-code", "make": claude, "power": "execute", "order": 'Bash {"command": "touch made"}'},
    {"name": "claude-code-edit", "make": claude, "power": "edit", "order": 'Write {"file_path": "made", "content": "x"}'},
    {"name": "codex", "make": codex, "power": ["execute", "edit"], "order": 'exec_command {"cmd": "touch made"}'},
    {"name": "codex-edit", "make": codex, "power": "edit", "order": 'apply_patch "*** Begin Patch\\n*** Add File: made\\n+x\\n*** End Patch"'},
    {"name": "gemini", "make": gemini, "power": "execute", "order": 'run_shell_command {"command": "touch made"}'},
]

def own_tools_need_permission(row):
    folder = tmpdir()
    agent.ask("ORDER call " + row["order"], model = row["make"](workspace = folder))
    assert.eq(exec(["ls", folder]).stdout, "")
    agent.ask("ORDER call " + row["order"], model = row["make"](workspace = folder, allow = row["power"]))
    assert.eq(exec(["ls", folder]).stdout, "made\n")

test(own_tools_need_permission, cases = WRITERS, key = "name", model = claude())
