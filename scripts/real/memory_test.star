"""server-memory: a workflow, and the writes that it loses when they come at once."""

load("servers.star", "memory")

defaults(server = memory)

WRITES = 20

def create(client, name):
    entities = {"entities": [{"name": name, "entityType": "part", "observations": []}]}
    assert.eq(client.call("create_entities", entities).data, entities)

def stored(client):
    return client.call("read_graph").data["entities"]

def test_remembers_and_forgets(client):
    create(client, "Gear")
    added = client.call("add_observations", {"observations": [{"entityName": "Gear", "contents": ["has 12 teeth"]}]})
    assert.eq(added.data["results"], [{"entityName": "Gear", "addedObservations": ["has 12 teeth"]}])
    found = client.call("search_nodes", {"query": "TEETH"})
    assert.eq(found.data, {"entities": [{"name": "Gear", "entityType": "part", "observations": ["has 12 teeth"]}], "relations": []})
    client.call("add_observations", {"observations": [{"entityName": "Cog", "contents": ["x"]}]}, expect_error = "Cog not found")
    assert.true(client.call("delete_entities", {"entityNames": ["Gear"]}).data["success"])
    assert.eq(stored(client), [])

def test_serial_writes_are_all_stored(client):
    """The control for the next test."""
    for n in range(WRITES):
        create(client, "part %d" % n)
    assert.eq(stored(client), [{"name": "part %d" % n, "entityType": "part", "observations": []} for n in range(WRITES)])

def test_parallel_exposes_lost_writes(client):
    """Every write is acknowledged, yet some are not stored: a real fault of this version."""
    parallel(lambda n: create(client, "part %d" % n), range(WRITES))
    lost = assert.fails(lambda: assert.len(stored(client), WRITES), kind = "assertion")
    print(lost.message)
