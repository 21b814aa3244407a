"""Holds what a server offers to a committed file."""

load("@std/raw.star", "CATALOGS", "listed")

def changes(client, path, kinds = CATALOGS.keys()):
    """Lists how the server differs from the file: structs of kind, name, message and breaking.

    kinds are any of "tools", "prompts", "resources" and "resourceTemplates". With --update-snapshots the file is written instead.
    """
    assert.true(kinds, msg = "a contract of no kinds holds the server to nothing")
    for kind in kinds:
        assert.contains(CATALOGS.keys(), kind, msg = "no such kind")
    return probe.contract_changes({kind: listed(client, kind) for kind in kinds}, path)

def keeps_contract(client, path, kinds = CATALOGS.keys()):
    """Fails on a change that can break callers, and warns of any other."""
    found = changes(client, path, kinds)
    for change in found:
        if not change.breaking:
            probe.should(False, "compatible change: " + _describe(change), "store it with --update-snapshots")
    breaking = [_describe(change) for change in found if change.breaking]
    probe.must(not breaking, "the contract is broken:\n" + "\n".join(breaking), "undo the change or, if it is intended, store it with --update-snapshots", findings = breaking)

def _describe(change):
    return "%s %s: %s" % (change.kind, json.encode(change.name), change.message)
