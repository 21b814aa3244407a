"""Checks of what a tool answers, and of what cancelled calls do to a server."""

load("@std/checks_features.star", "schema_rule")
load("@std/raw.star", "TYPES_MEND", "harmless", "is_result_field", "member", "report", "show", "some", "type_problems")

# Claude Code's limit, which other agents share or undercut. A token is taken to be four bytes.
_MOST_TOKENS = 25000

# Past this, Codex and Gemini CLI cut an answer short. That shows in the table of clients, but is no warning.
_CUT_TOKENS = 10000

# An answer to larger arguments than these may be the tester's own data coming back.
_MOST_ARGUMENT_BYTES = 2000

# One cancellation proves little: a server that mishandles them usually has to lose a race first.
_ROUNDS, _CALLS_AT_ONCE = 12, 20
_QUICK_CALL_MS = 100

# What to do about each kind of problem that only warns.
_ADVICE = {
    "crash": "check the arguments first, and answer with a message that tells a model what to change",
    "long_answer": "return a page or a summary, and let the caller ask for more; Claude Code and Codex do not pass such an answer on",
    "no_text": "repeat it as JSON in a text block, since some clients, such as Claude Desktop, show only that",
    "other_text": "send the same data in both, since some clients give a model only the one, and some only the other",
}
_FORMAT_MEND = "send values of that format, or drop it from the schema; the TypeScript SDK's client refuses the whole result"

def call_for_review(client, tool, args):
    """Calls a tool, and returns its result even if that is an error. A call that fails says why in the table of clients."""
    tried = probe.attempt(lambda: client.call(tool, args, check = False))
    if not tried.error:
        return tried.value
    result, rules = member(tried.response, "result"), {}
    if type(result) == "dict" and tried.error.kind in ["protocol", "output_schema"]:
        rules = {problem.rule: problem.message for problem in type_problems(client, "tools/call", result)}
        if tried.error.kind == "output_schema":
            rules[_output_rule(client, client.tool(tool)["outputSchema"], result)] = tried.error.message
    return probe.fail(tried.error, rule = rules)

def _output_rule(client, schema, result):
    if "structuredContent" not in result:
        return "output_mismatch/absent"
    if probe.schema_error(schema, revision = client.protocol):
        return schema_rule("outputSchema", schema)
    if probe.schema_error(schema, result["structuredContent"], revision = client.protocol, formats = False):
        return "output_mismatch"
    return "output_format" if _format_error(client, schema, result) else "unexplained"

def _format_error(client, schema, result):
    return probe.schema_error(schema, result.get("structuredContent"), revision = client.protocol, formats = True)

def answer_problems(client, tool, args, reply, formats):
    """Lists what in one answer would trouble a client or a model, as structs of rule, message and allowed.

    formats says whether to hold the answer to the formats of its output schema.
    """
    problems = type_problems(client, "tools/call", reply.raw) if reply.raw != None else []
    if reply.task:
        problems = [problem for problem in problems if not is_result_field(problem)]  # The result came inside another.
    found = {}
    if not reply.ok:
        sign = probe.crash_sign(reply.error.message, args) or reply.error_data and probe.crash_sign(json.encode(reply.error_data), args)
        if sign:
            problems.append(struct(rule = "crash", message = "%s answers %s with %s" % (tool, show(args), sign), allowed = False, sign = sign))
    else:
        data, schema = reply.raw.get("structuredContent"), client.tool(tool).get("outputSchema")
        tokens = max(len(reply.text), len(json.encode(data))) // 4 if len(json.encode(args)) <= _MOST_ARGUMENT_BYTES else 0
        if tokens > _MOST_TOKENS:
            found["long_answer"] = "%s answers with some %d,000 tokens, and agents take 25,000 at most" % (tool, tokens // 1000)
        elif tokens > _CUT_TOKENS:
            probe.note("large_answer", "%s answers with some %d,000 tokens" % (tool, tokens // 1000))
        if not reply.text.strip():
            found["no_text"] = _values(data, ["bool"]) and "%s answers with structuredContent, but no text" % tool
        elif data != None:
            difference = _difference(data, [block.get("text") for block in reply.content if block.get("type") == "text"])
            found["other_text"] = difference and "the text that %s answers with disagrees with its structuredContent: %s" % (tool, difference)
        if formats and schema:
            error = _format_error(client, schema, reply.raw)
            found["output_format"] = error and "the output of %s breaks a format of its schema: %s" % (tool, error)
    return problems + [struct(rule = rule, message = message, allowed = False) for rule, message in found.items() if message]

def judge_answers(problems):
    """Warns of, or fails on, the problems of many answers. Since the cases repeat them, it reports one of each kind, and each different crash once."""
    first, crashes = {}, {}
    for problem in problems:
        first.setdefault(problem.rule, problem)
        if problem.rule == "crash":
            crashes.setdefault(problem.sign, problem.message)
    if crashes:
        first["crash"] = struct(message = some(crashes.values()))
    for rule, mend in _ADVICE.items():
        found = first.pop(rule, None)
        probe.should(not found, found.message if found else "", mend, findings = [rule], rule = rule)
    report(first.values(), _FORMAT_MEND if first.keys() == ["output_format"] else TYPES_MEND)

def _difference(data, texts):
    """Says how a tool's text disagrees with its structured content, or returns None. A summary in words need not have all of it."""
    documents = [json.decode(text, None) for text in texts]
    conflicts = [_conflict(data, document, "") for document in documents if type(document) == "dict"]
    if conflicts and all(conflicts):
        return conflicts[0]
    values, whole, decoded = _values(data), "\n".join(texts), _values(documents)
    if values and not any([value in decoded or str(value) in whole or type(value) == "float" and "%g" % value in whole for value in values[:200]]):
        return "it has none of its values"
    return None

def _conflict(data, said, path):
    """Finds a member that both have, with different values. Lists may be cut short in the text, and so may long strings."""
    if type(data) == "dict" and type(said) == "dict":
        for name in data:
            found = name in said and _conflict(data[name], said[name], path + "." + name)
            if found:
                return found
    elif type(data) == "list" and type(said) == "list" and len(data) == len(said):
        for i in range(len(data)):
            found = _conflict(data[i], said[i], "%s[%d]" % (path, i))
            if found:
                return found
    elif type(data) == type(said) and type(data) in ["int", "float", "bool", "string"] and data != said and len(str(data)) < 200:
        return "%s is %s in the text, and %s there" % (path.lstrip("."), show(said), show(data))
    return None

def _values(value, more_types = []):
    """Lists the numbers, and the strings that are not blank, in decoded JSON."""
    if type(value) in ["dict", "list"]:
        return [inner for item in (value.values() if type(value) == "dict" else value) for inner in _values(item, more_types)]
    return [value] if type(value) in ["int", "float"] + more_types or type(value) == "string" and value.strip() else []

def survives(client, what, disturb, rounds = 1):
    """Checks that a server answers a harmless request after each disturbance as it did before."""
    method = harmless(client.protocol)["method"]
    answered = client.request(method, check = False).ok
    for _ in range(rounds):
        disturb()
        after = probe.attempt(lambda: client.request(method, check = False))
        error = after.error or answered and after.value.error
        if error and error.code == 429:
            return  # The server limits its rate, which is no fault.
        probe.must(
            not error,
            "after %s, the server does not answer %s: %s" % (what, method, error and error.message),
            "stop the cancelled request's work and nothing else, and ignore a cancellation that names no request in progress",
            findings = ["the server stops answering"],
            rule = "cancellation",
        )

def cancelled_calls(client, tool, args):
    """Cancels calls of a tool while they are in flight. The server must go on answering."""

    # A server that takes one request at a time would be busy with many slow calls for longer than the timeout.
    is_quick = client.call(tool, args, check = False, validate = False).duration_ms < _QUICK_CALL_MS
    count, rounds = (_CALLS_AT_ONCE, _ROUNDS) if is_quick else (2, 3)
    survives(client, "calls of %s were cancelled" % tool, lambda: probe.cancel_calls(client, tool, args, count), rounds)
