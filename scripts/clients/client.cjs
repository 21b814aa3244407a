// Uses each server with a TypeScript SDK's client. It reads a JSON list of targets, and prints a list of outcomes.
// usage: NODE_PATH=node_modules node client.cjs (1 | 2)
const { readFileSync } = require("node:fs");

/** @typedef {{url?: string, command?: string[], transport: string, items: number, cancels: boolean}} Target */
/** @typedef {{verdict: "works" | "degraded" | "breaks", detail: string}} Outcome */

// Standard output is for the outcomes alone.
console.debug = console.log = console.error;

const AT_ONCE = 24;
const OPTIONS = { timeout: Number(process.env.TIMEOUT_SECONDS) * 1000 };
const isFirst = process.argv[2] === "1";
const sdk = isFirst
  ? Object.assign({}, ...["index", "sse", "stdio", "streamableHttp"].map((name) => require(`@modelcontextprotocol/sdk/client/${name}.js`)))
  : { ...require("@modelcontextprotocol/client"), ...require("@modelcontextprotocol/client/stdio") };

/**
 * @param {Target} target
 * @returns {Promise<Outcome>}
 */
async function use(target) {
  const client = new sdk.Client({ name: "typescript", version: "1" });
  /** @type {(query: string, options: {timeout: number}) => Promise<unknown>} */
  const call = (query, options) => client.callTool({ name: "get", arguments: { query } }, ...(isFirst ? [undefined, options] : [options]));
  /** @type {Outcome["verdict"]} */
  let verdict = "breaks";
  try {
    const transport = target.command
      ? new sdk.StdioClientTransport({ command: target.command[0], args: target.command.slice(1) })
      : new (target.transport === "sse" ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport)(new URL(target.url));
    await client.connect(transport, OPTIONS);
    const items = [
      ...(await client.listTools(undefined, OPTIONS)).tools,
      ...(await client.listPrompts(undefined, OPTIONS)).prompts,
      ...(await client.listResources(undefined, OPTIONS)).resources,
      ...(await client.listResourceTemplates(undefined, OPTIONS)).resourceTemplates,
    ];
    await call("a", OPTIONS);
    verdict = "degraded";
    if (target.cancels) {
      await call("slow", { timeout: 500 }).catch(() => new Promise((resolve) => setTimeout(resolve, 1500)));
      await call("a", OPTIONS);
    }
    return items.length >= target.items ? { verdict: "works", detail: "" } : { verdict, detail: "an item is left out" };
  } catch (error) {
    return { verdict, detail: String(error) };
  } finally {
    await client.close();
  }
}

/** @returns {Promise<void>} */
async function main() {
  /** @type {Target[]} */
  const targets = JSON.parse(readFileSync(0, "utf8"));
  /** @type {Outcome[]} */
  const outcomes = [];
  const queue = targets.entries();
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      for (const [i, target] of queue) outcomes[i] = await use(target);
    }),
  );
  process.stdout.write(JSON.stringify(outcomes), () => process.exit(0));
}

main();
