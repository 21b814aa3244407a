"""Loads two replicas of a server on the TypeScript SDK behind nginx. The verdict must be what the official client meets."""

load("servers.star", "MODULES", "everything_on_port")

# With a replica chosen at random, so many sessions all succeed by chance once in a million runs.
SESSIONS = 20

CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    upstream replicas { %s server %s; server %s; }
    server {
        listen 127.0.0.1:%d;
        location / {
            proxy_pass http://replicas;
            %s
        }
    }
}
"""

STREAMING = "proxy_http_version 1.1; proxy_buffering off;"

replicas = fixture(lambda: [everything_on_port("streamableHttp", "").removeprefix("http://") for _ in range(2)])

def nginx(balancing, buffering = STREAMING):
    """Starts nginx in front of the replicas, and returns its URL."""
    first, second = replicas()
    port, folder = free_port(), tmpdir()
    write_file(folder + "/nginx.conf", CONFIG % (balancing, first, second, port, buffering))
    url = "http://127.0.0.1:%d/mcp" % port
    spawn(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"], inherit_env = False, ready = url, timeout = "1m")
    return url

def official(url, sessions, tool, args):
    return json.decode(exec(["node", "sdk/sessions.cjs", url, sessions, tool, json.encode(args)], env = {"NODE_PATH": MODULES}).stdout)

def echo(client):
    assert.eq(client.call("echo", {"message": "hi"}).text, "Echo: hi")

def verdict(row):
    url = nginx(row["balancing"])
    errors = official(url, SESSIONS, "echo", {"message": "hi"})["errors"]
    assert.eq(not errors, row["works"], msg = "the official client's errors: %s" % errors)

    shape = dict(server = mcp.server(url), mix = echo, vus = 2, iterations = SESSIONS, sessions = "per_iteration", check = False)
    outcome = load(**shape)
    assert.eq(outcome.passed, row["works"])
    assert.eq(outcome.errors_by_kind.keys(), [] if row["works"] else ["session_lost"])
    assert.eq(load(listen = False, **shape).passed, row["works_on_one_socket"])

test(verdict, key = "name", timeout = "5m", cases = [
    {"name": "sticky by address", "balancing": "hash $remote_addr;", "works": True, "works_on_one_socket": True},
    {"name": "by socket", "balancing": "hash $remote_port;", "works": False, "works_on_one_socket": True},
    {"name": "round robin", "balancing": "", "works": False, "works_on_one_socket": False},
])

# It reports progress after a tenth of its two seconds.
SLOW = ("trigger-long-running-operation", {"duration": 2, "steps": 10})

def slow(client):
    client.call(*SLOW)

def first_event(row):
    url = nginx("hash $remote_addr;", row["buffering"])
    assert.eq(official(url, 1, *SLOW)["first_event_ms"][0] < 1900, row["streams"])
    rules = {"first_event:" + SLOW[0]: ["min < 1900ms"]}
    assert.eq(load(server = mcp.server(url), mix = slow, vus = 2, iterations = 2, progress = True, thresholds = rules, check = False).passed, row["streams"])

test(first_event, key = "name", timeout = "5m", cases = [
    {"name": "streamed", "buffering": STREAMING, "streams": True},
    {"name": "buffered", "buffering": "proxy_http_version 1.0; proxy_ignore_headers X-Accel-Buffering;", "streams": False},
    {"name": "compressed", "buffering": "proxy_http_version 1.1; proxy_ignore_headers X-Accel-Buffering; gzip on; gzip_types *;", "streams": False},
])
