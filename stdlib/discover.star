"""The check of `mcpe2e discover`, and of the regression tests that it writes."""

load("@std/consent.star", "agree")

# What a tool says when the fault is the caller's.
_BLAMES_ARGUMENTS = r"(?i)not found|no such|there is no|unknown|invalid|not valid|not exist|must |required|missing|expected (a|an|one)\b"
_INVALID_PARAMS = -32602

def check_request(client, row, tools):
    """Has an agent with these tools answer row["prompt"]. It must call row["tools"], and a judge must find row["expected"] true.

    The user agrees to what a tool asks, unless row["declines"] is true. The step in which it fails names the cause.
    """
    step("asking")
    answer = (lambda question: elicit.decline()) if row.get("declines") else agree
    run = agent.ask(row["prompt"], tools = tools, max_steps = 10, elicit = elicit.optional(answer))
    failed = [call for call in run.calls if not call.ok]
    unmended = [call for call in {call.tool: call for call in run.calls}.values() if not call.ok]

    step("server error")
    for call in failed:
        error = call.result.error
        unconfirmed = [question for question in call.result.elicitations if question["action"] != "accept"]
        refused = unconfirmed or error.code == _INVALID_PARAMS or re.search(_BLAMES_ARGUMENTS, error.message)
        excused = _schema_error(client, call) or refused and not probe.crash_sign(error.message, call.args)
        probe.must(excused, "%s failed on arguments that fit its schema: %s" % (call.tool, error.message), "fix the tool, or have it say what is wrong with the arguments")

    step("wrong tool")
    called = [call.tool for call in run.calls]
    for tool in row["tools"]:
        probe.must(tool in called, "%s was not called; the agent called %s" % (tool, ", ".join(called) or "nothing"), "say in the tools' descriptions when each is the one to use")

    step("bad arguments")
    for call in unmended:
        problem = _schema_error(client, call)
        probe.must(not problem, "the arguments of %s break its schema: %s" % (call.tool, problem), "describe the argument, with an example")

    # A refusal may be the right outcome, as for an id that does not exist, so the judge decides.
    step("bad arguments" if unmended else "wrong answer")
    judge(run, row["expected"])

def _schema_error(client, call):
    schema = client.tool(call.tool).get("inputSchema") or {}
    return probe.schema_error(schema, call.args) if probe.schema_error(schema) == None else None
