"""Ready-made load tests. Each gives the load's result, and hands its other keywords to load()."""

def smoke(mix, vus = 2, duration = "5s", **options):
    """A few users for a moment: does the workflow survive being run side by side?"""
    return _run("smoke", options, mix = mix, vus = vus, duration = duration)

def spike(mix, vus, peak, calm = "30s", rise = "5s", hold = "30s", **options):
    """Goes from vus users to peak and back, with a calm before to compare with and one after to recover in.

    Thresholds can name its stages: start, calm, rise, peak, fall and recovery.
    """
    if peak <= vus:
        fail("spike: peak (%s) must be above vus (%s)" % (peak, vus))
    stages = [(rise, vus, "start"), (calm, vus, "calm"), (rise, peak, "rise"), (hold, peak, "peak"), (rise, vus, "fall"), (calm, vus, "recovery")]
    return _run("spike", options, mix = mix, ramp = stages)

def soak(mix, vus, duration = "1h", ramp = "1m", **options):
    """A level load for long enough that leaks and slow decay show."""
    return _run("soak", options, mix = mix, vus = vus, duration = duration, ramp = ramp)

def isolation(tool, argument, args = {}, vus = 20, iterations = 1000, **options):
    """Checks that no user receives another's answer.

    Each call sends a text of its own as this argument, beside args, to a tool whose answer repeats it.
    The answer must hold that text, and no text that another user sent.
    """
    shared = {"tool": tool, "argument": argument, "args": args}
    return _run("isolation", options, mix = _own_answer, shared = shared, vus = vus, iterations = iterations)

def _run(profile, options, **shape):
    settings = {"name": profile} | options
    return load_test(**(settings | shape))

_SENDER = r"mcpe2e-user-(\d+)-"

def _own_answer(client, ctx):
    text = "mcpe2e-user-%d-%s-end" % (ctx.vu, ctx.unique())
    answer = json.encode(client.call(ctx.shared["tool"], ctx.shared["args"] | {ctx.shared["argument"]: text}).raw)
    others = [sender for sender in re.findall(_SENDER, answer) if int(sender) != ctx.vu]
    assert.eq(others, [], msg = "the answer holds what other users sent")
    assert.contains(answer, text, msg = "the answer lacks what this call sent")
