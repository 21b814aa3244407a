"""A user who agrees to what a server asks, for suites and for `mcpe2e discover`."""

load("@std/boundary.star", "cases")

def agree(question):
    """An `elicit` plan that accepts a form: it ticks each box that is required, and makes up the other required values.

    Where the form requires nothing, it ticks every box. It dismisses a URL, which it cannot visit,
    and a form that it cannot fill in.
    """
    if question["mode"] == "url":
        return elicit.cancel()
    form = question["requestedSchema"]
    fields, required = form.get("properties") or {}, form.get("required") or []
    ticked = {
        name: True
        for name, field in fields.items()
        if field.get("type") == "boolean" and (name in required or not required)
    }
    if len(ticked) >= len(required):
        return elicit.accept(ticked)
    for case in cases(form, base = ticked):
        if case["kind"] == "valid":
            return elicit.accept(case["args"])
    return elicit.cancel()
