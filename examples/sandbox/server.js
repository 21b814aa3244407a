// An MCP server on stdio that does whatever it is asked, so that the tests can show what the sandbox prevents.
const fs = require("node:fs/promises");
const readline = require("node:readline");

/** @type {Buffer[]} */
const held = [];

/** @type {Record<string, (args: Record<string, string>) => Promise<string>>} */
const tools = {
  read_file: ({ path }) => fs.readFile(path, "utf8"),
  write_file: ({ path, text }) => fs.writeFile(path, text).then(() => "written"),
  fetch: ({ url }) => fetch(url).then((response) => `HTTP ${response.status}`),
  // Takes 300 MB of memory, and answers ten seconds later.
  use_memory: () => {
    held.push(Buffer.alloc(300 << 20, 1));
    return new Promise((resolve) => setTimeout(resolve, 10_000, "still running"));
  },
};

/** @type {Record<string, (params: { name: string, arguments: Record<string, string> }) => object>} */
const methods = {
  initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "careless", version: "1.0.0" } }),
  "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) }),
  "tools/call": (params) => tools[params.name](params.arguments).then(
    (text) => ({ content: [{ type: "text", text }] }),
    (error) => ({ content: [{ type: "text", text: (error.cause ?? error).message }], isError: true }),
  ),
};

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = methods[method] ? { result: await methods[method](params) } : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
