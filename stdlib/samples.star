"""Makes up values for JSON Schemas. They are guesses, which the caller must validate."""

_MOST_NESTING = 6

# No string or list is made longer than this, whatever the schema allows.
_MOST_LENGTH = 10000
_LARGEST_EXACT = (1 << 53) - 1

# Names and addresses are from the ranges that are reserved for examples.
_FORMATS = {
    "date": "2024-02-29",
    "date-time": "2024-02-29T23:59:59Z",
    "time": "23:59:59Z",
    "duration": "P1D",
    "email": "user@example.invalid",
    "hostname": "example.invalid",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.invalid/",
    "url": "https://example.invalid/",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}

# No lenient parser would take one of these for the type.
_WRONG = {"string": {"not": "a string"}, "integer": "not a number", "number": "not a number", "boolean": "not a boolean", "array": {"not": "a list"}, "object": 7}

def new_random(seed):
    """Gives a function of n that gives whole numbers from 0 to n - 1, following the seed."""
    state = [seed]

    def below(n):
        state[0] = (state[0] * 6364136223846793005 + 1442695040888963407) % (1 << 64)
        return (state[0] >> 33) % n

    return below

def resolve(root, schema, depth = 0):
    """Gives a schema as one dict: with local references followed, allOf merged, and the first alternative that is not null."""
    if type(schema) != "dict" or depth > _MOST_NESTING:
        return {}
    parts = list(schema.get("allOf", []))
    parts += [part for part in schema.get("anyOf", schema.get("oneOf", [])) if part != {"type": "null"}][:1]
    parts += [probe.schema_ref(root, schema["$ref"])] if type(schema.get("$ref")) == "string" else []
    merged = {}
    for part in [resolve(root, part, depth + 1) for part in parts] + [schema]:
        joined = {}
        if "properties" in merged and "properties" in part:
            joined["properties"] = merged["properties"] | part["properties"]
        if "required" in merged and "required" in part:
            joined["required"] = merged["required"] + part["required"]
        merged = merged | part | joined
    return merged

def _type_of(schema):
    named = schema.get("type", "object" if "properties" in schema else "string")
    return named if type(named) == "string" else ([name for name in named if name != "null"] + ["null"])[0]

def _limits(schema):
    """Gives the least and the greatest valid number, either of which may be None, and the step to the next."""
    whole = _type_of(schema) == "integer"
    step = schema.get("multipleOf", 1 if whole else 0.001)
    low, high = schema.get("minimum"), schema.get("maximum")
    stepped = whole or "multipleOf" in schema
    if stepped:
        low = None if low == None else -int(-low // step) * step
        high = None if high == None else int(high // step) * step
    above, below = schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum")
    if type(above) in ["int", "float"]:
        low = (int(above // step) * step if stepped else above) + step
    if type(below) in ["int", "float"]:
        high = (-int(-below // step) * step if stepped else below) - step
    return low, high, step

def _text(length, random):
    return "".join(["abcdefghijklmnopqrstuvwxyz"[random(26)] for _ in range(length)])

def _length(schema, least, most, usual):
    return int(min(max(schema.get(least, 0), min(usual, schema.get(most, usual))), _MOST_LENGTH))

def sample(root, schema, random, depth = 0):
    """Gives an ordinary value: one that the schema suggests, else a small one. An object has its required members."""
    schema = resolve(root, schema)
    if "const" in schema:
        return schema["const"]
    suggested = schema.get("enum") or schema.get("examples") or ([schema["default"]] if schema.get("default") != None else [])
    if suggested:
        return suggested[random(len(suggested))]
    kind = _type_of(schema)
    if kind == "string":
        return _FORMATS.get(schema.get("format")) or _text(_length(schema, "minLength", "maxLength", 3 + random(6)), random)
    if kind in ["integer", "number"]:
        low, high, _ = _limits(schema)
        value = (1 + random(9)) * schema.get("multipleOf", 1)
        value = value if low == None else max(value, low)
        return value if high == None else min(value, high)
    if kind == "boolean":
        return random(2) == 1
    if kind == "array":
        return _items(root, schema, _length(schema, "minItems", "maxItems", 1 if depth < _MOST_NESTING else 0), random, depth)
    if kind == "object" and depth < _MOST_NESTING:
        return {name: sample(root, schema.get("properties", {}).get(name), random, depth + 1) for name in schema.get("required", [])}
    return None

def _items(root, schema, count, random, depth):
    if depth > _MOST_NESTING:
        return []
    leading = schema.get("prefixItems") or (schema["items"] if type(schema.get("items")) == "list" else [])
    return [sample(root, leading[i] if i < len(leading) else schema.get("items"), random, depth + 1) for i in range(count)]

def variants(root, schema, random):
    """Lists (name, kind, value) for the values at and just past the edges of a resolved schema."""
    kind = _type_of(schema)
    found = [("null", "invalid", None), ("null", "boundary", None), ("wrong type", "invalid", _WRONG.get(kind, 7))]
    if "enum" in schema or "const" in schema:
        listed = schema.get("enum", [])
        return found + [("is " + json.encode(value), "boundary", value) for value in listed[:5] + listed[5:][-1:]] + [("not among the choices", "invalid", "mcpe2e_no_such_choice")]
    if kind == "boolean":
        return found + [("true", "boundary", True), ("false", "boundary", False)]
    if kind in ["integer", "number"]:
        low, high, step = _limits(schema)
        found += [("zero", "boundary", 0), ("a fraction", "invalid" if kind == "integer" else "boundary", sample(root, schema, random) + 0.5)]
        found += [("negative", "boundary", -1)] if low == None else [("least", "boundary", low), ("below the least", "invalid", low - step)]
        return found + ([("very large", "boundary", _LARGEST_EXACT)] if high == None else [("greatest", "boundary", high), ("above the greatest", "invalid", high + step)])
    if kind == "array":
        return found + _sized(schema, "minItems", "maxItems", lambda count: _items(root, schema, count, random, 1))
    if kind == "string" and "format" not in schema:
        found += [("not ASCII", "boundary", "é漢😀"), ("quotes and a line break", "boundary", "a\"b'c\\d\ne")]
        found += [("against the pattern", "invalid", "! mcpe2e !")] if "pattern" in schema else []
        found += [] if "maxLength" in schema else [("long", "boundary", "x" * _MOST_LENGTH)]
        return found + _sized(schema, "minLength", "maxLength", lambda length: _text(length, random))
    return found

def _sized(schema, least, most, make):
    low = int(schema.get(least, 0))
    sizes = [("shortest", "boundary", low), ("too short", "invalid", low - 1)]
    if most in schema:
        sizes += [("longest", "boundary", int(schema[most])), ("too long", "invalid", int(schema[most]) + 1)]
    return [(name, kind, make(size)) for name, kind, size in sizes if 0 <= size and size <= _MOST_LENGTH]
