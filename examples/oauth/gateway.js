// An OAuth issuer, and a gateway that checks its tokens in front of an MCP server. It stands in for your own
// identity provider, and is too simple to protect anything real.
// usage: node gateway.js PORT UPSTREAM_URL
const { randomUUID } = require("node:crypto");
const http = require("node:http");
const { text } = require("node:stream/consumers");

const [port, upstream] = process.argv.slice(2);
const origin = `http://127.0.0.1:${port}`;

const clients = new Map([
  ["buyer", { secret: "buyer-secret", scopes: ["read", "write"] }],
  ["visitor", { secret: "visitor-secret", scopes: ["read"] }],
]);
const writingTools = ["add_to_cart", "checkout", "cancel_order"];

/** The scopes of each token that is still valid. @type {Map<string, string[]>} */
const tokens = new Map();

/** Clients find the issuer through these two documents. */
const metadata = new Map([
  ["/.well-known/oauth-protected-resource/mcp", { resource: `${origin}/mcp`, authorization_servers: [origin] }],
  ["/.well-known/oauth-authorization-server", {
    issuer: origin,
    token_endpoint: `${origin}/token`,
    grant_types_supported: ["client_credentials"],
    token_endpoint_auth_methods_supported: ["client_secret_post"],
  }],
]);

/** @type {(response: http.ServerResponse, status: number, body: object) => void} */
function reply(response, status, body) {
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
}

/** @type {(form: URLSearchParams, response: http.ServerResponse) => void} */
function issueToken(form, response) {
  const client = clients.get(form.get("client_id"));
  if (!client || client.secret !== form.get("client_secret")) return reply(response, 401, { error: "invalid_client" });
  const token = randomUUID();
  tokens.set(token, client.scopes);
  reply(response, 200, { access_token: token, token_type: "Bearer", expires_in: 3600, scope: client.scopes.join(" ") });
}

/** @type {(response: http.ServerResponse, status: number, error: string, scope: string) => void} */
function refuse(response, status, error, scope) {
  const where = `${origin}/.well-known/oauth-protected-resource/mcp`;
  response.setHeader("WWW-Authenticate", `Bearer error="${error}", scope="${scope}", resource_metadata="${where}"`);
  reply(response, status, { error });
}

/** @type {(request: http.IncomingMessage, body: string, response: http.ServerResponse) => void} */
function forward(request, body, response) {
  const { authorization, host, ...headers } = request.headers;
  const scopes = tokens.get(authorization?.replace("Bearer ", ""));
  const needed = writingTools.includes(JSON.parse(body || "{}").params?.name) ? "write" : "read";
  if (!scopes) return refuse(response, 401, "invalid_token", needed);
  if (!scopes.includes(needed)) return refuse(response, 403, "insufficient_scope", needed);
  http.request(upstream, { method: request.method, headers }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(response);
  }).on("error", () => response.destroy()).end(body);
}

http.createServer(async (request, response) => {
  try {
    const body = await text(request);
    if (metadata.has(request.url)) reply(response, 200, metadata.get(request.url));
    else if (request.url === "/token") issueToken(new URLSearchParams(body), response);
    else if (request.url === "/mcp") forward(request, body, response);
    else if (request.url === "/revoke-all") {
      reply(response, 200, { revoked: tokens.size });
      tokens.clear();
    } else reply(response, 404, { error: "not_found" });
  } catch (error) {
    reply(response, 400, { error: error.message });
  }
}).listen(Number(port), "127.0.0.1");
