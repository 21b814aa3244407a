// Opens sessions with the official TypeScript client, one after another, and calls a tool once in each.
// Prints, as JSON, the error of each that failed and how long the others waited for their first progress or reply.
// usage: NODE_PATH=node_modules node sessions.cjs URL SESSIONS TOOL ARGUMENTS
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

/**
 * @param {string} url
 * @param {{name: string, arguments: object}} call
 * @returns {Promise<number>} the milliseconds to the call's first event
 */
async function session(url, call) {
  const client = new Client({ name: "typescript", version: "1" });
  try {
    await client.connect(new StreamableHTTPClientTransport(new URL(url)));
    await client.listTools();
    const start = performance.now();
    /** @type {number | undefined} */
    let first;
    await client.callTool(call, undefined, { onprogress: () => (first ??= performance.now()) });
    return (first ?? performance.now()) - start;
  } finally {
    await client.close();
  }
}

/** @returns {Promise<void>} */
async function main() {
  const [url, sessions, name, args] = process.argv.slice(2);
  /** @type {{errors: string[], first_event_ms: number[]}} */
  const seen = { errors: [], first_event_ms: [] };
  for (let i = 0; i < Number(sessions); i++) {
    await session(url, { name, arguments: JSON.parse(args) }).then(
      (ms) => seen.first_event_ms.push(ms),
      (error) => seen.errors.push(error.message),
    );
  }
  console.log(JSON.stringify(seen));
}

main();
