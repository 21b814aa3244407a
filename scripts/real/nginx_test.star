"""Two replicas behind nginx, which pins each client to one of them by a cookie."""

MCPE2E = "../../bin/mcpe2e"

# Only the revisions with a handshake have sessions.
LEGACY = "2025-11-25"

# A request without the cookie goes to a replica at random.
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    map $cookie_route $route { "" $request_id; default $cookie_route; }
    upstream replicas { hash $route; server 127.0.0.1:%d; server 127.0.0.1:%d; }
    server {
        listen 127.0.0.1:%d;
        location / {
            proxy_pass http://replicas;
            proxy_http_version 1.1;
            proxy_buffering off;
            proxy_set_header Host $http_host;
            add_header Set-Cookie "route=$route; Path=/; HttpOnly" always;
        }
    }
}
"""

def served(*argv):
    port = free_port()
    spawn([MCPE2E, argv[0], "--http", port] + list(argv[1:]), ready = "http://127.0.0.1:%d/" % port, timeout = "1m")
    return port

def start_nginx():
    replicas, port = (served("demo"), served("demo")), free_port()
    url, folder = "http://127.0.0.1:%d/mcp" % port, tmpdir()
    write_file(folder + "/nginx.conf", CONFIG % (replicas + (port,)))
    spawn(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"], ready = url, timeout = "1m")
    return url

balancer = fixture(start_nginx)

def searches(client):
    for _ in range(10):
        assert.contains(client.call("search", {"query": "kettle"}).text.lower(), "kettle")

def in_a_test():
    searches(mcp.connect(balancer(), protocol = LEGACY))

def in_a_load():
    for sessions in ["per_vu", "per_iteration"]:
        load(server = mcp.server(balancer(), protocol = LEGACY), vus = 3, iterations = 6, sessions = sessions, mix = searches)

def through_the_proxy():
    searches(mcp.connect(command = MCPE2E, args = ["proxy", balancer()], protocol = LEGACY))
    searches(mcp.connect("http://127.0.0.1:%d/mcp" % served("proxy", balancer()), protocol = LEGACY))

def check_warns_of_the_cookie():
    report = json.decode(exec([MCPE2E, "check", balancer(), "--no-save", "--quiet", "--json", "-"]).stdout)
    assert.eq([test["name"] for test in report["tests"] if test["name"].startswith("sticky") and test.get("warnings")], ["sticky_session@legacy"])

def register(*functions):
    for function in functions:
        test(function, tags = ["slow"])

register(in_a_test, in_a_load, through_the_proxy, check_warns_of_the_cookie)
