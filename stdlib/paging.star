"""Reads every page of a tool that returns a list in parts."""

def _lookup(data, path):
    """Returns (found, value) for a dotted path, or for a function of the answer."""
    if type(path) == "function":
        return True, path(data)
    for key in path.split("."):
        if type(data) != "dict" or key not in data:
            return False, None
        data = data[key]
    return True, data

def _page(tool, data, items):
    found, page = (True, data) if type(data) == "list" and type(items) == "string" else _lookup(data, items)
    if not found:
        fail("%s: the answer has no %r; items = names the list, and the answer has %s" % (tool, items, list(data) if type(data) == "dict" else type(data)))
    if page != None and type(page) != "list":
        fail("%s: the page is a %s, not a list" % (tool, type(page)))
    return page or []

def _sign_of_more(data, only_flags = False, prefix = ""):
    """Returns the path of a field that suggests a further page, or None. A flag, such as has_more, leaves no doubt."""
    for key, value in data.items() if type(data) == "dict" else []:
        if type(value) == "dict":
            inner = _sign_of_more(value, only_flags, prefix + key + ".")
            if inner:
                return inner
        elif only_flags:
            if value == True and re.search(r"(?i)^has_?(more|next)(_?(pages?|results|items))?$", key):
                return prefix + key
        elif value and type(value) != "list" and re.search(r"(?i)^next|^has_?(more|next)|^(end_?)?cursor$|continuation", key):
            return prefix + key
    return None

def _check_last(tool, number, data):
    flag = _sign_of_more(data, only_flags = True)
    assert.false(flag, "%s: the paging ends on page %d, but its %r says that there is more" % (tool, number, flag))

def all_items(client, tool, args = {}, *, items = "items", cursor = None, next = None, offset = None, key = None, max_pages = 1000):
    """Calls a tool until its last page, and returns the items of all pages in order.

    By cursor: `cursor` names the argument, and `next` the answer's field that holds its next value.
    By offset: `offset` names the argument, which grows by the length of each page until one is empty.
    `items` names the answer's list. It and `next` are dotted paths, or functions of the answer.

    It fails if a cursor or a whole page comes again, if two items have the same value in the field `key`,
    if a page lacks `next` but has another field that points to a further page, if the last page has a true
    `has_more` or `hasNextPage`, or if there are more than `max_pages`.
    """
    if (cursor == None) == (offset == None) or (cursor == None) != (next == None):
        fail('all_items needs either cursor = and next =, or offset =, as in all_items(client, "list", cursor = "cursor", next = "nextCursor")')
    args, collected, cursors, pages, keys = dict(args), [], {}, {}, {}
    for number in range(1, max_pages + 1):
        data = client.call(tool, args).data
        page = _page(tool, data, items)
        text = json.encode(page)
        assert.false(page and text in pages, "%s loops: page %d repeats page %s" % (tool, number, pages.get(text)))
        pages[text] = number
        for item in page if key != None else []:
            value = json.encode(item[key])
            assert.false(value in keys, "%s repeats the item %s of page %s on page %d" % (tool, value, keys.get(value), number))
            keys[value] = number
        collected.extend(page)

        if offset != None:
            if not page:
                _check_last(tool, number, data)
                return collected
            args[offset] = args.get(offset, 0) + len(page)
            continue
        found, following = _lookup(data, next)
        if following in (None, "", False):
            # A misspelt name would otherwise end the paging after one page, and pass.
            sign = None if found else _sign_of_more(data)
            if sign and (number == 1 or "cursor" != sign.split(".")[-1].lower()):
                fail("%s: page %d has no %r, but its %r points to a further page" % (tool, number, next, sign))
            _check_last(tool, number, data)
            return collected
        text = json.encode(following)
        assert.false(text in cursors, "%s loops: page %d has the cursor %s of page %s" % (tool, number, text, cursors.get(text)))
        cursors[text], args[cursor] = number, following
    fail("%s has more than %d pages; raise max_pages if that is right" % (tool, max_pages))
