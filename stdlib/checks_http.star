"""Checks of the HTTP transports."""

load("@std/raw.star", "INITIALIZED", "LEGACY", "define", "harmless", "initialize", "member", "show")

_FOREIGN_ORIGIN = "https://mcpe2e-check.invalid"
_SESSION, _REVISION = "Mcp-Session-Id", "MCP-Protocol-Version"

def _post(client, message, headers = {}):
    return probe.http(client, "POST", json = message, headers = headers)

def _modern_headers(client):
    return {_REVISION: client.protocol, "Mcp-Method": "server/discover"}

def _greet(client, headers = {}):
    """Sends the first request of a connection. A session that it opens ends with the test."""
    if client.transport == "sse":
        return probe.http(client, "GET", headers = headers)
    if client.protocol not in LEGACY:
        return _post(client, harmless(client.protocol), _modern_headers(client) | headers)
    response = _post(client, initialize(client.protocol), headers)
    session = response.headers.get("mcp-session-id")
    if session:
        cleanup(lambda: probe.attempt(lambda: probe.http(client, "DELETE", headers = {_SESSION: session, _REVISION: client.protocol})))
    return response

def _welcome(client):
    """Greets the server properly. If that were refused, no other refusal would prove anything."""
    response = _greet(client)
    probe.must(response.status == 200, "a correct first request gets HTTP %d" % response.status, "answer it with 200", rule = "unexplained")
    return response

def _open(client):
    """Makes a handshake. Gives the headers of later requests, and the response to the notification that completes it."""
    session = _welcome(client).headers.get("mcp-session-id")
    headers = {_REVISION: client.protocol} | ({_SESSION: session} if session else {})
    return headers, _post(client, INITIALIZED, headers)

def _open_session(client):
    headers, _ = _open(client)
    if _SESSION not in headers:
        skip("the server keeps no sessions")
    return headers

def _media_type(response):
    return response.headers.get("content-type", "").split(";")[0].strip().lower()

def _origin(client):
    _welcome(client)
    status = _greet(client, {"Origin": _FOREIGN_ORIGIN}).status

    # Before 2025-11-25 the specification demands the refusal, but names no status.
    refused = status == 403 if client.protocol >= "2025-11-25" and client.transport == "http" else status >= 400
    probe.must(refused, "a request from the foreign origin %s gets HTTP %d" % (_FOREIGN_ORIGIN, status), "answer 403 unless Origin is absent or one that you trust, or web pages can reach the server by DNS rebinding")

def _content_type(client):
    media = _media_type(_welcome(client))
    probe.must(media in ["application/json", "text/event-stream"], "a reply has the content type " + show(media), "send application/json or text/event-stream")

def _accepted(client):
    _, response = _open(client)
    probe.must(response.status == 202 and not response.text, "a notification gets HTTP %d with %d bytes" % (response.status, len(response.text)), "answer 202, with no body", rule = "accepted/%d" % response.status)

def _listening_stream(client):
    headers, _ = _open(client)

    # A server that has nothing to say yet may hold back even the headers.
    tried = probe.attempt(lambda: probe.http(client, "GET", headers = headers))
    if tried.error:
        probe.should(False, "a GET fails: " + tried.error.message, "send the headers of the stream at once, or answer 405")
        return
    response = tried.value
    probe.must(
        response.status == 405 or response.status == 200 and _media_type(response) == "text/event-stream",
        "a GET gets HTTP %d, of content type %s" % (response.status, show(_media_type(response))),
        "open an event stream, or answer 405",
        rule = "listening_stream/%d" % response.status,
    )

def _session_id(client):
    headers = _open_session(client)
    probe.must(re.search(r"\A[!-~]+\z", headers[_SESSION]), "the session id has characters other than visible ASCII", "use a UUID, or the like", rule = "session_id/space" if re.search(r"\A[ -~]+\z", headers[_SESSION]) else "unexplained")
    probe.should(headers[_SESSION] != _open_session(client)[_SESSION], "two sessions have the same id", "make each id unique, and hard to guess")

def _missing_session(client):
    _open_session(client)
    status = _post(client, harmless(client.protocol), {_REVISION: client.protocol}).status
    probe.should(status in [200, 400], "a request without its session id gets HTTP %d" % status, "answer 400")

def _sticky_session(client):
    greeting = _welcome(client)
    session = greeting.headers.get("mcp-session-id")
    if not session or "set-cookie" not in greeting.headers:
        return
    headers = {_REVISION: client.protocol, _SESSION: session}
    _post(client, INITIALIZED, headers)

    # A balancer may choose the right replica by chance.
    statuses = [probe.http(client, "POST", json = harmless(client.protocol, id = 10 + i), headers = headers, cookies = False).status for i in range(8)]
    probe.should(
        400 not in statuses and 404 not in statuses,
        "the session is lost unless the client sends back the server's cookies, which many do not",
        "route requests by Mcp-Session-Id, share the sessions among replicas, or keep none",
        rule = "sticky_session",
    )

def _ended_session(client):
    headers = _open_session(client)
    status = probe.http(client, "DELETE", headers = headers).status
    if status == 405:
        skip("the server does not let clients end sessions")
    probe.should(status < 300, "a DELETE of the session gets HTTP %d" % status, "end the session, or answer 405")
    if status < 300:
        status = _post(client, harmless(client.protocol), headers).status
        probe.must(status == 404, "a request in a session that has ended gets HTTP %d" % status, "answer 404, which is what tells a client to start a new session")

def _revision_header(client):
    if client.protocol < "2025-06-18":
        skip("revision %s has no such header" % client.protocol)
    headers, _ = _open(client)
    status = _post(client, harmless(client.protocol), headers | {_REVISION: "1999-01-01"}).status
    probe.must(status == 400, "a request with an unknown %s gets HTTP %d" % (_REVISION, status), "answer 400")

def _header_mismatch(client):
    _welcome(client)
    headers = _modern_headers(client)
    for what, wrong in {"names another method": headers | {"Mcp-Method": "tools/list"}, "is missing": {_REVISION: client.protocol}}.items():
        response = _post(client, harmless(client.protocol), wrong)
        code = member(response.data, "error", "code")
        probe.must(
            response.status == 400 and code == -32020,
            "a request whose Mcp-Method %s gets HTTP %d%s" % (what, response.status, " and error %s" % code if code else ""),
            "compare the headers with the body, and answer 400 with error -32020",
        )

def _current_transport(client):
    probe.should(client.transport != "sse", "the server speaks HTTP+SSE, which is deprecated", "serve Streamable HTTP")

HTTP_CHECKS = [
    define("origin", _origin, transports = ["http", "sse"]),
    define("content_type", _content_type, transports = ["http"]),
    define("accepted", _accepted, eras = ["legacy"], transports = ["http"]),
    define("listening_stream", _listening_stream, eras = ["legacy"], transports = ["http"]),
    define("session_id", _session_id, eras = ["legacy"], transports = ["http"]),
    define("missing_session", _missing_session, eras = ["legacy"], transports = ["http"]),
    define("sticky_session", _sticky_session, eras = ["legacy"], transports = ["http"]),
    define("ended_session", _ended_session, eras = ["legacy"], transports = ["http"]),
    define("revision_header", _revision_header, eras = ["legacy"], transports = ["http"]),
    define("header_mismatch", _header_mismatch, eras = ["modern"], transports = ["http"]),
    define("current_transport", _current_transport, transports = ["sse"]),
]
