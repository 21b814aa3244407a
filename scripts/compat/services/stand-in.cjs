// @ts-check
// A stand-in for the web APIs that servers call. It runs inside a sandbox, as an HTTP proxy that
// answers from routes.json and never forwards a request. Any request that is not in the table gets 404.
//
// usage: node stand-in.cjs FOLDER
// It makes its certificate in FOLDER, and prints its port once it listens.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const http2 = require("node:http2");
const path = require("node:path");
const { json } = require("node:stream/consumers");
const { isDeepStrictEqual } = require("node:util");

/**
 * @typedef {object} Route
 * @property {string} request The method and URL. The request must have each query parameter of the URL, and may have more.
 * @property {Record<string, string>} [headers] Headers that the request must have, such as its credential.
 * @property {Record<string, unknown>} [body] Members that the request's JSON body must have.
 * @property {unknown} answer A string is sent as it is, and any other value as JSON.
 * @property {string} [type] The answer's media type, where it is not JSON.
 */

/** @typedef {http.IncomingMessage | http2.Http2ServerRequest} Request */

/** @type {Route[]} */
const routes = Object.values(require("./routes.json")).flat();

/** @param {Route} route */
const urlOf = (route) => new URL(route.request.split(" ")[1]);

/**
 * @param {Route} route
 * @param {Request} request
 * @param {URL} url
 * @param {Record<string, unknown>} body
 */
function matches(route, request, url, body) {
  const wanted = urlOf(route);
  return (
    route.request.startsWith(`${request.method} `) &&
    wanted.origin + wanted.pathname === url.origin + url.pathname &&
    [...wanted.searchParams].every(([name, value]) => url.searchParams.get(name) === value) &&
    Object.entries(route.headers ?? {}).every(([name, value]) => request.headers[name.toLowerCase()] === value) &&
    Object.entries(route.body ?? {}).every(([name, value]) => isDeepStrictEqual(body[name], value))
  );
}

/**
 * @param {Request} request
 * @param {{writeHead(status: number, headers: http.OutgoingHttpHeaders): void, end(body: string): void}} response
 */
async function answer(request, response) {
  const scheme = "encrypted" in request.socket ? "https" : "http";
  const url = new URL(request.url ?? "", `${scheme}://${request.headers[":authority"] ?? request.headers.host}`);
  const body = await json(request).catch(() => null);
  const route = routes.find((route) => matches(route, request, url, Object(body)));
  console.error(`stand-in: ${route ? 200 : 404} for ${request.method} ${url}`);
  const content = route ? route.answer : { message: "The stand-in has no such route." };
  response.writeHead(route ? 200 : 404, { "Content-Type": route?.type ?? "application/json" });
  response.end(typeof content === "string" ? content : JSON.stringify(content));
}

/**
 * Returns a new self-signed certificate for every host of the table, with its key.
 * @param {string} folder
 */
function certificate(folder) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(folder, name));
  const names = new Set(routes.map((route) => `DNS:${urlOf(route).hostname}`));
  const command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=stand-in".split(" ");
  execFileSync("openssl", [...command, "-addext", `subjectAltName=${[...names]}`, "-keyout", key, "-out", cert], { stdio: "pipe" });
  return { key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
}

const secure = http2.createSecureServer({ ...certificate(process.argv[2]), allowHTTP1: true }, answer);
const proxy = http.createServer(answer);
proxy.on("connect", (_request, socket) => {
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  secure.emit("connection", socket);
});
// redirect.cjs connects to the socket file, and clients that know of proxies to the port.
secure.listen(path.join(process.argv[2], "tls.sock"), () => {
  proxy.listen(0, "127.0.0.1", () => console.log(/** @type {import("node:net").AddressInfo} */ (proxy.address()).port));
});
