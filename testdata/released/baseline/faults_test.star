"""Every test fails. With --var worse=1 each fails in another way, and otherwise only as honest runs differ."""

defaults(server = mcp.demo())

WORSE = var("worse", "") != ""
NOISE = int(var("noise", "1"))

def must(holds):
    assert.true(holds, "wrong")

def test_helper():
    must(not WORSE)
    must(False)

def test_call_over_several_lines():
    assert.true(
        not WORSE,
    )
    assert.true(
        False,
    )

def test_same_text_twice():
    ok = not WORSE
    assert.true(ok)
    ok = False
    assert.true(ok)

def test_another_field():
    got = {"currency": "USD", "balance": 95 if WORSE else 100, "ignored": NOISE}
    assert.subset(got, {"currency": "usd", "balance": 100})

def test_another_value():
    assert.eq(0 if WORSE else 9, 10)

def test_another_text():
    assert.contains("database corrupted" if WORSE else "out of stock", "paid")

def test_another_bound():
    assert.lt(20 + NOISE, 4 if WORSE else 5, msg = "took %d" % NOISE)

def test_another_problem_of_a_schema():
    schema = {"properties": {"a": {"type": "string"}, "b": {"type": "string"}}}
    assert.schema({"a": 1, "b": 1 if WORSE else "b", "ignored": NOISE}, schema)

def test_volatile_values(client, ctx):
    client.call("echo", {"message": ctx.unique()})
    fail("%s for 0000000%d-aaaa-4bbb-8ccc-0123456789ab at 2026-01-0%dT10:00:00Z on 127.0.0.1:4000%d in %s after %dms: %s" %
         ("a crash" if WORSE else "no stock", NOISE, NOISE, NOISE, tmpdir(), 95 * NOISE, ctx.unique()))

def test_tries(client):
    tries = []
    eventually(lambda: tries.append(client.call("echo", {"message": "hi"})) or len(tries) > NOISE, every = "1ms")
    for got in [WORSE and 2 or 1, 3]:
        assert.eq(got, 1)

def test_tries_run_out():
    eventually(lambda: assert.eq(0 if WORSE else 9, 10), timeout = "20ms", every = "%dms" % (NOISE * NOISE))

def in_trials():
    if WORSE:
        fail("crashed")
    assert.eq(1, 2)

test(in_trials, trials = 3)

def test_clean_up():
    cleanup(lambda: assert.true(not WORSE))
    assert.eq(1, 2)
