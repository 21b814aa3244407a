"""Checks of a server that refuses strangers. They need no credentials, and never sign in or register a client."""

load("@std/raw.star", "LEGACY", "opening", "request", "show", "some")

_WELL_KNOWN = "/.well-known/oauth-protected-resource"

def _knock(client, wrong_token = False):
    """Opens a connection without the client's credentials and lists the tools. Returns the first refusal, or None."""
    connected = probe.attempt(lambda: (client.protocol, client.transport))
    if connected.error and connected.error.kind != "auth":
        probe.fail(connected.error)
    revision, transport = connected.value or (LEGACY[-1], "http")
    if transport not in ["http", "sse"]:
        skip("the %s transport has no such rule" % transport)
    refusal = probe.refusal(client, opening(revision) + [request(revision, "tools/list")], wrong_token = wrong_token)
    if refusal and refusal.status == 429:
        skip("the server limits the rate of requests without a valid token")
    return refusal

def _survey(client):
    """Returns how the server refuses a request that has no token, and what it publishes. It skips the test if there is no refusal."""
    refusal = _knock(client)

    # Where there were no credentials to leave out, any other failure is not about them.
    if not refusal or not refusal.had_credentials and refusal.status not in [401, 403]:
        skip("the server lists its tools without a token")
    return refusal, probe.oauth_metadata(client, refusal.challenges)

def _uses_oauth(found):
    return bool(found.named or found.resource.data or found.issuer.data)

def _judge_for(found):
    """The specification binds only a server that uses OAuth. One with a plain API key is warned."""
    return probe.must if _uses_oauth(found) else probe.should

def _answer(refusal):
    if not refusal.answered:
        return "no JSON-RPC reply (%s)" % refusal.text
    return "HTTP %d" % refusal.status + (" and a JSON-RPC error" if refusal.status == 200 else "")

def _missing_token(client):
    refusal, found = _survey(client)
    _judge_for(found)(
        refusal.status == 401,
        "%s without a token gets %s" % (refusal.method, _answer(refusal)),
        "answer 401 with a WWW-Authenticate header, which is what makes a client sign in",
        rule = ("missing_token/403" if refusal.status == 403 else "missing_token/other") if _uses_oauth(found) else "api_key",
    )

def _wrong_token(client):
    _, found = _survey(client)
    refusal, judge, rule = _knock(client, wrong_token = True), _judge_for(found), "wrong_token" if _uses_oauth(found) else "api_key"
    judge(refusal, "the server lists its tools for a made-up token", "verify each token, and answer 401 to one that is not valid", rule = rule)
    if refusal:
        judge(
            refusal.status == 401,
            "%s with a wrong token gets %s" % (refusal.method, _answer(refusal)),
            "answer 401, which is what makes a client renew a token that has expired",
            rule = rule,
        )

def _require(document, what, mend, rule):
    """Fails unless a document was found. One that this machine cannot reach may be there all the same, so that only warns."""
    problem = "%s: %s" % (what, some(document.misses))
    if not document.data and document.unreachable:
        probe.should(False, problem, "check that the address is right, and can be reached from here", rule = "unexplained")
    else:
        probe.must(document.data, problem, mend, rule = rule)
    return document.data

def _origin_of(url):
    return "/".join(url.split("?")[0].split("/")[:3])

def _resource_rule(found, kind):
    """A client that rejects resource metadata may take the server for its own issuer. Where that is so, the outcome is unknown."""
    is_own_issuer = found.issuer.data and found.issuer_name.removesuffix("/") in ["", _origin_of(found.url)]
    return "resource_metadata" if is_own_issuer or not kind else "resource_metadata/" + kind

def _resource_metadata(client):
    refusal, found = _survey(client)
    publish = "serve resource metadata (RFC 9728), and name it in the 401: WWW-Authenticate: Bearer resource_metadata=\"https://HOST%s\"" % _WELL_KNOWN
    if not found.named and not found.resource.data:
        problem = "neither WWW-Authenticate nor %s leads to resource metadata" % _WELL_KNOWN
        if found.issuer.data:
            probe.should(False, problem + ", so only clients that fall back to revision 2025-03-26 find the issuer", publish, rule = "resource_metadata/own_issuer")
        else:
            probe.should(False, problem + ", so only clients that can be given a key or token will connect", "for OAuth, " + publish, rule = "api_key")
        return
    if not _require(found.resource, "WWW-Authenticate leads to no resource metadata", publish, _resource_rule(found, "missing")):
        return
    if refusal.status == 401:
        probe.should(refusal.challenges, "the 401 has no WWW-Authenticate header", publish, rule = "resource_metadata/no_challenge")

    data, name_it = found.resource.data, "set resource to the URL at which clients reach the server, letter for letter"
    resource, issuers = data.get("resource"), data.get("authorization_servers")
    mismatch = "the metadata's resource is %s, and the server's URL is %s" % (show(resource), found.url)

    # RFC 9728 has the metadata at the root describe the origin, unless a challenge names it.
    is_origin = resource == _origin_of(found.url)
    if found.fits and not (is_origin and not found.named and found.resource.url == resource + _WELL_KNOWN):
        probe.should(resource == found.url, mismatch, name_it + ", since some clients compare them so", rule = _resource_rule(found, "origin" if is_origin else None))
    probe.must(found.fits, mismatch, name_it, rule = _resource_rule(found, "other_resource"))
    probe.must(
        type(issuers) == "list" and found.issuer_name,
        "the metadata's authorization_servers is " + show(issuers),
        "list the URL of at least one issuer",
        rule = _resource_rule(found, "no_issuer"),
    )
    if found.named and found.resource.url != found.named:
        judge = probe.should if found.resource.unreachable else probe.must
        judge(False, "the address in WWW-Authenticate has no resource metadata: " + found.resource.misses[0], "name " + found.resource.url, rule = _resource_rule(found, "dead_link"))

def _listed(data, key):
    return data[key] if type(data.get(key)) == "list" else []

def _issuer_metadata(client):
    _, found = _survey(client)
    if not found.issuer.data and not found.issuer_name:
        skip("the server names no issuer")
    name = found.issuer_name or _origin_of(found.url)
    data = _require(found.issuer, "the issuer %s publishes no metadata" % name, "name an issuer that serves RFC 8414 or OpenID Connect metadata", "issuer_metadata")
    if not data:
        return

    has_users = data.get("authorization_endpoint") or "client_credentials" not in _listed(data, "grant_types_supported")
    probe.should(has_users, "the issuer %s has no authorization endpoint, so no person can sign in" % name, "offer the authorization code flow, unless the server is only for machines", rule = "issuer_metadata")
    probe.should(
        not has_users or data.get("registration_endpoint") or data.get("client_id_metadata_document_supported") == True,
        "the issuer %s offers no way to register, so each user must be given a client id" % name,
        "support client ID metadata documents, or offer a registration_endpoint",
        rule = "issuer_metadata/no_registration",
    )

    stated = data.get("issuer")
    mismatch, name_it = "the server names the issuer %s, whose metadata calls it %s" % (show(name), show(stated)), "use the same text in both places"
    is_same = str(stated).removesuffix("/") == name.removesuffix("/")
    if is_same and found.issuer_name:
        is_path_with_slash = name.endswith("/") and name != _origin_of(name) + "/"
        probe.should(stated == name, mismatch, name_it, rule = "issuer_metadata/slash" if is_path_with_slash else "issuer_metadata")
    probe.must(is_same, mismatch, name_it + ("; for Microsoft Entra, name one tenant by its id" if "{tenantid}" in str(stated) else ""), rule = "issuer_metadata/other_issuer")

    lacking = [key for key in ["token_endpoint"] + (["authorization_endpoint"] if has_users else []) if not data.get(key)]
    probe.must(not lacking, "the metadata of the issuer %s has no %s" % (name, " or ".join(lacking)), "publish the issuer's endpoints", rule = "issuer_metadata/no_endpoint")
    if has_users:
        methods = data.get("code_challenge_methods_supported")
        probe.must(
            "S256" in _listed(data, "code_challenge_methods_supported"),
            "the issuer %s does not offer PKCE with S256: code_challenge_methods_supported is %s" % (name, "missing" if methods == None else show(methods)),
            "list S256 there, or clients must refuse to sign in. Microsoft Entra and Amazon Cognito leave it out: put an issuer of your own in front, or use --known issuer_metadata",
            rule = "issuer_metadata/" + ("pkce_unlisted" if methods == None else "no_s256"),
        )

# raw.define would connect first, which these must not depend on.
AUTHORIZATION_CHECKS = [
    struct(name = "missing_token", run = _missing_token),
    struct(name = "wrong_token", run = _wrong_token),
    struct(name = "resource_metadata", run = _resource_metadata),
    struct(name = "issuer_metadata", run = _issuer_metadata),
]
