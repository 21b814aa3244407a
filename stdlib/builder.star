"""What the scripts of the web app's builder need, so that none of their checks passes for the wrong reason."""

def text_of(value):
    """Returns a field as text: itself, or its JSON. A null has none."""
    if value == None:
        fail("the field is null")
    return value if type(value) == "string" else json.encode(value)

def filled(text):
    """Returns a text that is not blank, since any answer would hold a blank one."""
    if not text.strip():
        fail("a cell or a field that the test needs is blank")
    return text

def all_of(answer):
    """Returns all that an answer says: its text, its other content, its structured content and its error."""
    others = [block for block in answer.content if block.get("type") != "text"]
    parts = [answer.text, others, (answer.raw or {}).get("structuredContent"), answer.error and answer.error.message]
    return "\n".join([text_of(part) for part in parts if part])

_ESCAPES = r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+'

def unescaped(text, sought):
    """Returns a text to search: with its JSON escapes decoded if they hide what is sought, and otherwise as it is."""
    decoded = text
    for _ in range(2):  # a JSON string may itself hold JSON
        if sought in decoded:
            break
        escapes = [json.decode('"%s"' % run) for run in re.findall(_ESCAPES, decoded)]
        decoded = "".join([plain + escape for plain, escape in zip(re.split(_ESCAPES, decoded), escapes + [""])])
    return decoded if sought in decoded else text

def like(field, cell):
    """Returns a cell to compare with a field: as it is for a text, and otherwise read as JSON."""
    if type(field) == "string" or type(cell) != "string":
        return cell
    return json.decode(cell.lower() if type(field) == "bool" else cell, cell)

def unless_blank(arguments):
    """Leaves out the arguments whose cells are blank."""
    return {name: cell for name, cell in arguments.items() if cell not in ["", None]}

def field(number, answer, *path):
    """Returns a field of the answer of the step with this number."""
    return answer.field(of = "step %d's answer" % number, *path)

def text_at(number, answer, *path):
    """Returns a field as text: itself, or its JSON. A null has none."""
    value = field(number, answer, *path)
    if value == None:
        _refuse(number, path, value, "a text")
    return text_of(value)

def number_at(number, answer, *path):
    """Returns a field that is a number or, with no path, the number that the answer's text spells."""
    value = field(number, answer, *path) if path else json.decode(answer.text, answer.text)
    if type(value) not in ["int", "float"]:
        _refuse(number, path, value, "a number")
    return value

def items_at(number, answer, *path):
    """Returns a field whose items can be counted: a list, or an object."""
    value = field(number, answer, *path)
    if type(value) not in ["list", "dict"]:
        _refuse(number, path, value, "a list")
    return value

def _refuse(number, path, value, wanted):
    place = "".join(["[%d]" % part if type(part) == "int" else "." + part for part in path]).removeprefix(".")
    kinds = {"list": "a list", "dict": "an object", "string": "the text " + json.encode(value) if type(value) == "string" and len(value) <= 80 else "a text"}
    fail("step %d's %s is %s, not %s" % (number, "field " + place if path else "answer", kinds.get(type(value)) or json.encode(value), wanted))

def error_in(cell):
    """Returns the pattern of the error that a cell names, or None for a blank cell, whose call must succeed."""
    return re.escape(cell) if cell.strip() else None

def has_good_row(rows, *columns):
    """Reports whether some row expects no error in any of these columns."""
    return any([not "".join([row.get(column, "") for column in columns]).strip() for row in rows])

def naming_column(rows):
    """Returns the column that names each row in reports, or None: the first whose cells are short, filled and all different."""
    for column in sorted(rows[0].keys() if rows else [], key = lambda name: name.lower() != "key"):
        names = {str(cell): True for cell in [row.get(column) for row in rows] if type(cell) in ["string", "int"]}
        if len(names) == len(rows) and all([0 < len(name.strip()) and len(name) <= 120 and "\n" not in name for name in names]):
            return column
    return None

_LONGEST_VALUE = 300
_ITEMS_SHOWN = 3
_BYTES_SHOWN = 8000

def show(answer):
    """Prints a tried step's answer as one line of JSON, from which the builder offers its fields.

    A long value is left out and never cut, since half of a secret would not be masked.
    """
    data = (answer.raw or {}).get("structuredContent")
    if data == None:
        data = json.decode(answer.text, None)
    fields, room = [], _BYTES_SHOWN
    waiting = [([], data)] if type(data) in ["list", "dict"] else []
    while waiting and room > 0:
        path, value = waiting.pop()
        entry = {"path": path}
        if type(value) == "dict":
            waiting += reversed([(path + [name], member) for name, member in value.items() if len(name) <= _LONGEST_VALUE])
            continue
        if type(value) == "list":
            waiting += reversed([(path + [index], item) for index, item in enumerate(value[:_ITEMS_SHOWN])])
            entry["items"] = len(value)
        elif len(str(value)) <= _LONGEST_VALUE:
            entry["value"] = value
        room -= len(json.encode(entry))
        if room > 0:
            fields.append(entry)
    print(json.encode({"fields": fields, "more": room <= 0}))
    print(answer.error.message if answer.error else answer.text)
