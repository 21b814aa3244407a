// A stdio server on the official TypeScript SDK. Its tool "orders" holds one of POOL connections for 50 ms.
// Its other tools take time too, but share nothing.
// usage: NODE_PATH=node_modules POOL=4 node pool.cjs
const { setTimeout: sleep } = require("node:timers/promises");
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");

let free = Number(process.env.POOL);
/** @type {(() => void)[]} */
const waiting = [];

/** @returns {Promise<void>} */
async function query() {
  if (free > 0) free--;
  else await new Promise((resolve) => waiting.push(() => resolve(undefined)));
  await sleep(50);
  const next = waiting.shift();
  if (next) next();
  else free++;
}

/** @type {Record<string, () => Promise<void>>} */
const tools = {
  orders: query,
  // This one is the slowest at a light load, and varies the most.
  report: () => sleep(40 + 200 * Math.random()),
  search: () => sleep(20),
};

const server = new McpServer({ name: "pool", version: "1" });
for (const [name, work] of Object.entries(tools)) {
  server.registerTool(name, { description: `Returns the ${name}.` }, async () => {
    await work();
    return { content: [{ type: "text", text: name }] };
  });
}
server.connect(new StdioServerTransport());
