"""What the scripts of the web app's builder need, so that none of their checks passes for the wrong reason."""

def text_of(value):
    """Gives a field as text: itself, or its JSON. A null has none."""
    assert.ne(value, None, msg = "the field is null")
    return value if type(value) == "string" else json.encode(value)

def filled(text):
    """Gives a text that is not blank, since any answer would hold a blank one."""
    assert.ne(text.strip(), "", msg = "a cell or a field that the test needs is blank")
    return text

def all_of(answer):
    """Gives all that an answer says: its text, its other content, its structured content and its error."""
    others = [block for block in answer.content if block.get("type") != "text"]
    parts = [answer.text, others, (answer.raw or {}).get("structuredContent"), answer.error and answer.error.message]
    return "\n".join([text_of(part) for part in parts if part])

def like(field, cell):
    """Gives a cell to compare with a field: as it is for a text, and otherwise read as JSON."""
    if type(field) == "string" or type(cell) != "string":
        return cell
    return json.decode(cell.lower() if type(field) == "bool" else cell, cell)

def unless_blank(arguments):
    """Leaves out the arguments whose cells are blank."""
    return {name: cell for name, cell in arguments.items() if cell not in ["", None]}
