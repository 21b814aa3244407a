"""Valid, boundary and invalid arguments, made from a tool's input schema."""

load("@std/checks_answers.star", "answer_problems", "call_for_review", "judge_answers")
load("@std/raw.star", "show", "some")
load("@std/samples.star", "new_random", "resolve", "sample", "variants")

_MOST_DEPTH = 3
_EXTRA = "mcpe2e_extra"

def cases(schema, seed = 0, base = {}, revision = None):
    """Lists dicts of "name", "kind" ("valid", "boundary" or "invalid") and "args". One seed gives one list.

    Each case differs from the required arguments in one place, and a validator has confirmed its kind. base gives values for
    arguments that cannot be made up, such as an id that exists. The list is empty where no valid arguments were found.
    revision is the server's, which decides the schema's default dialect.
    """
    random = new_random(seed)
    least = _valid(schema, random, base, False, revision)
    if least == None:
        return []
    most = _valid(schema, random, least, True, revision) or least
    candidates = [("required arguments", "valid", least), ("all arguments", "valid", most)]
    for name, kind, path, args in _changed(schema, schema, most, random, 0):
        # A made-up value in another optional argument could be refused, and hide that this change is not.
        alone = _only(most, least.keys() + path[:1])
        if probe.schema_error(schema, alone, revision = revision) == None:
            args = _only(args, alone.keys() + [_EXTRA])
        candidates.append(("%s: %s" % (".".join(path), name) if path else name, kind, args))

    found, seen = [], set()
    for name, kind, args in candidates:
        text = json.encode(args)
        if text not in seen and (probe.schema_error(schema, args, revision = revision) != None) == (kind == "invalid"):
            seen.add(text)
            found.append({"name": name, "kind": kind, "args": args})
    return found

def _only(args, names):
    return {name: value for name, value in args.items() if name in names}

def _valid(schema, random, base, optional, revision):
    """Gives valid arguments, or None. An optional one that cannot be made up is left out."""
    for _ in range(8):
        args = sample(schema, schema, random)
        args = (args if type(args) == "dict" else {}) | base
        if probe.schema_error(schema, args, revision = revision) != None:
            continue
        for name, inner in resolve(schema, schema).get("properties", {}).items() if optional else []:
            more = {name: sample(schema, inner, random)} | args
            if probe.schema_error(schema, more, revision = revision) == None:
                args = more
        return args
    return None

def _changed(root, schema, value, random, depth):
    """Lists (name, kind, path, value) for each way to change one thing in a valid value."""
    schema = resolve(root, schema)
    found = [(name, kind, [], other) for name, kind, other in variants(root, schema, random)] if depth else []
    if depth == _MOST_DEPTH:
        return found
    if type(value) == "list" and value:
        found += [(name, kind, ["0"] + path, [item] + value[1:]) for name, kind, path, item in _changed(root, schema.get("items"), value[0], random, depth + 1)]
    if type(value) == "dict":
        for key in value:
            found.append(("missing", "invalid", [key], {other: value[other] for other in value if other != key}))
            inner = _changed(root, schema.get("properties", {}).get(key), value[key], random, depth + 1)
            found += [(name, kind, [key] + path, value | {key: item}) for name, kind, path, item in inner]
        found.append(("unknown member", "invalid", [], value | {_EXTRA: 1}))
    return found

def _names(described):
    """Returns the cases' names without their arguments, which depend on the seed."""
    return [re.sub(r", (\{|a dict of ).*", "", text) for text in described]

def boundaries(client, tool, seed = 0, base = {}, formats = False):
    """Really calls a tool with each of its cases. It must refuse the invalid ones, survive them all, and answer in a way that clients take.

    With formats, output that breaks a format of its schema fails, and does not only warn.
    """
    schema = client.tool(tool).get("inputSchema")
    problem = probe.schema_error(schema, revision = client.protocol)
    probe.must(problem == None, "the input schema of %s is unusable: %s" % (tool, problem), "write valid JSON Schema", rule = "unexplained")
    made = cases(schema, seed, base, client.protocol)
    probe.must(made, "no valid arguments could be made for " + tool, "pass the arguments that are hard to guess: boundaries(client, tool, base = {...})", rule = "unexplained")

    accepted, lax, refused, problems, succeeded = [], [], [], [], False
    for case in made:
        step(case["name"])
        reply = call_for_review(client, tool, case["args"])
        problems += answer_problems(client, tool, case["args"], reply, formats)
        what = "%s, %s" % (case["name"], show(case["args"]))
        if case["kind"] != "invalid":
            # An error result is the tool's right: a value that fits the schema may name nothing that exists.
            succeeded = succeeded or reply.ok
            if not reply.ok and reply.error.kind == "rpc_error":
                refused.append("%s gets error %d" % (what, reply.error.code))
        elif reply.ok:
            (lax if case["name"].endswith("unknown member") else accepted).append(what)
    step("verdict")
    probe.should(succeeded, "%s refused every valid case, so its refusals of the invalid ones prove little" % tool, "give arguments that work: boundaries(client, tool, base = {...})")
    probe.should(not refused, "%s meets arguments that fit its schema with a protocol error: %s" % (tool, some(refused)), "tighten the schema, or answer with isError so that a model can see why", findings = _names(refused))
    probe.should(not lax, "%s takes members that its schema forbids: %s" % (tool, some(lax)), "refuse them, or drop additionalProperties: false", findings = _names(lax))
    judge_answers(problems)
    probe.must(not accepted, "%s takes arguments that break its schema: %s" % (tool, some(accepted)), "validate the arguments against the input schema before using them", findings = _names(accepted))
