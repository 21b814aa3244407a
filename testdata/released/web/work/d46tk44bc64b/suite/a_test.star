def test_echo(client):
    assert.eq(client.call("echo", {"message": "hi"}).text, "hi")

def test_slow():
    sleep("100s")
