"""Finds calls that work, for `mcpe2e generate`, which reads what these functions print."""

load("@std/boundary.star", "cases")
load("@std/samples.star", "resolve")

_MOST_GUESSES = 4
_MOST_TRIES = 8
_MOST_INVALID = 6
_MOST_LEAVES = 200
_LONGEST_LINE = 15000
_LONGEST_MESSAGE = 1000
_LIKELY = 2

def observe(client, tool, args, **options):
    """Makes a call, and prints it as JSON with its result, unless that is too long for a line of a report."""
    reply = client.call(tool, args, **options)
    _show({"tool": tool, "args": args}, reply)
    return reply

def must_refuse(client, tool, args):
    """Makes a call that must get an error, whatever its words, but not one that shows a crash."""
    message = client.call(tool, args, expect_error = ".*").error.message
    sign = probe.crash_sign(message, args)
    probe.must(not sign, "%s answers with %s" % (tool, sign), "check the arguments first, and say what is wrong with them")

def _show(event, reply):
    line = json.encode(event | {"result": reply.raw})
    print(line if len(line) < _LONGEST_LINE else json.encode(event))

def explore(client, names, given, invalid = True):
    """Looks for arguments that each named tool takes, and then tries invalid ones, unless invalid is False.

    given holds values by "NAME" or "TOOL.NAME". The others come from the schemas, and from the answers of other tools.
    """
    waiting, leaves, tried, working = list(names), [], set(), {}
    while waiting:
        before = len(waiting)
        for name in list(waiting):
            if _explore_tool(client, name, given, leaves, tried, working):
                waiting.remove(name)
        if len(waiting) == before:
            break
    for name, args in working.items() if invalid else []:
        _try_invalid(client, name, client.tool(name)["inputSchema"], args)

def _explore_tool(client, name, given, leaves, tried, working):
    """Says whether the tool is done with. An answer with nothing in it will do only until other arguments find something."""
    schema = client.tool(name).get("inputSchema")
    if type(schema) != "dict" or probe.schema_error(schema):
        return True
    for args, sources in _candidates(name, schema, given, leaves):
        key = json.encode([name, args])
        if key in tried:
            continue
        tried.add(key)
        attempt = probe.attempt(lambda: client.call(name, args))
        if attempt.error:
            print(json.encode({"tool": name, "problem": attempt.error.message}))
            if attempt.error.kind not in ["tool_error", "rpc_error"]:
                return True  # other arguments would not mend a timeout or a crash
            continue
        empty = _is_empty(attempt.value)
        if not empty or name not in working:
            working[name] = args
            _show({"tool": name, "args": args, "after": sources}, attempt.value)
        if empty:
            continue
        sent = [value for _, value in _leaves("", args)]
        leaves.extend([(name, key, value) for key, value in _leaves_of(attempt.value)[:_MOST_LEAVES] if value not in sent])
        return True
    return False

def _is_empty(reply):
    """Says whether an answer has lists, and nothing in any of them."""
    data = _data_of(reply)
    lists = [value for value in (data.values() if type(data) == "dict" else [data]) if type(value) == "list"]
    return len(lists) > 0 and not any(lists)

def _data_of(reply):
    return reply.raw.get("structuredContent") or json.decode(reply.text, None)

def _try_invalid(client, name, schema, valid):
    invalid = [case for case in cases(schema, base = valid) if case["kind"] == "invalid" and not re.search("(unknown member|: null)$", case["name"])]
    for case in sorted(invalid, key = lambda case: case["name"].count("."))[:_MOST_INVALID]:
        # A made-up value for another, optional argument could be what the server refuses.
        args = {key: value for key, value in case["args"].items() if key in valid or re.match(re.escape(key) + "[.:]", case["name"])}
        if probe.schema_error(schema, args) != None:
            reply = probe.attempt(lambda: client.call(name, args, check = False)).value
            event = {"tool": name, "args": args, "invalid": case["name"], "refused": reply != None and not reply.ok}
            if event["refused"]:
                event |= {"result": {"message": reply.error.message[:_LONGEST_MESSAGE]}, "crash": probe.crash_sign(reply.error.message, args)}
            print(json.encode(event))

def _candidates(tool, schema, given, leaves):
    """Lists valid arguments, likeliest first, each with the tools whose answers supplied them."""
    properties = resolve(schema, schema).get("properties", {})
    fixed, guesses = {}, {}
    for name, inner in properties.items():
        inner = resolve(schema, inner)
        for key in [name, tool + "." + name]:
            if key in given:
                fixed[name] = given[key] if inner.get("type") == "string" else json.decode(given[key], given[key])
        if name not in fixed and name in schema.get("required", []):
            guesses[name] = _guesses(name, inner, leaves)[:_MOST_GUESSES]

    choices = [{}]
    for name, options in guesses.items():
        choices = [choice | extra for choice in choices for extra in [{name: option} for option in options] + [{}]][:_MOST_TRIES]
    found = []
    for choice in choices:
        made = cases(schema, base = fixed | {name: choice[name][0] for name in choice})
        found += [(case["args"], [source for _, source in choice.values() if source]) for case in made if case["kind"] == "valid"]
    return found

def _guesses(name, schema, leaves):
    """Lists (value, the tool that gave it or None) for one argument."""
    if type(schema) != "dict" or "enum" in schema or "const" in schema:
        return []
    word, found = _plain(name), {}
    graded = [(_fit(name, *leaf), leaf) for leaf in leaves]
    for fit, (tool, _, value) in sorted(graded, key = lambda pair: -pair[0]):
        if fit >= _LIKELY:
            found.setdefault(value, tool)
    for hint in re.findall(r"""(?i)(?:such as|e\.g\.,?|for example,?) ['"`]?([\w/@.-]*\w)""", schema.get("description", "")):
        found.setdefault(hint, None)
    for usual in {"query": ["a"], "pattern": ["*"], "glob": ["*"]}.get(word, []):
        found.setdefault(usual, None)
    if schema.get("type") == "array" and word.endswith("s"):
        return [([value], tool) for value, tool in _guesses(name[:-1], schema.get("items"), leaves)]
    return found.items()

def _fit(name, tool, key, value):
    """Grades an answer's value for an argument. A line of text, which has no key, may be a path."""
    if key:
        return fuzz.fit(name, tool, key)
    return _LIKELY if _plain(name).endswith("path") and value.startswith("/") else 0

def _plain(name):
    return re.sub("[^a-z0-9]", "", name.lower())

def _leaves_of(reply):
    """Lists (key, value) for the strings and whole numbers of an answer. A line of its text has no key."""
    return _leaves("value", _data_of(reply)) + [("", line) for line in reply.text.split("\n")]

def _leaves(outermost, value):
    return [(key or outermost, leaf) for key, leaf in fuzz.leaves(value, _MOST_GUESSES) if type(leaf) in ["string", "int"]]
