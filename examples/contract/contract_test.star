"""Holds the demo shop to what it has promised."""

load("@std/boundary.star", "boundaries")
load("@std/conformance.star", "checks")
load("@std/contract.star", "keeps_contract")

defaults(server = mcp.demo())

def test_contract(client):
    """No change breaks a caller. Store a change that is meant with --update-snapshots."""
    keeps_contract(client, "shop.contract.json")

def test_search_checks_its_arguments(client, ctx):
    boundaries(client, "search", seed = ctx.randint(0, 1000000))

# Single checks of `mcpe2e check`.
test(checks.tool_schemas, name = "tool schemas are valid")
test(checks.unknown_tool, name = "an unknown tool is refused")
