// Uses each server with a TypeScript SDK's client. It reads a JSON list of targets, and prints a list of outcomes.
// usage: NODE_PATH=node_modules node client.cjs (1 | 2)
const { readFileSync } = require("node:fs");

/** @typedef {{url?: string, command?: string[], transport: string, items: number, cancels: boolean, signs_in: boolean, client_id?: string}} Target */
/** @typedef {{verdict: "works" | "degraded" | "breaks", detail: string}} Outcome */

// Standard output is for the outcomes alone.
console.debug = console.log = console.error;

const AT_ONCE = 12;
const OPTIONS = { timeout: Number(process.env.TIMEOUT_SECONDS) * 1000 };
const isFirst = process.argv[2] === "1";
const sdk = isFirst
  ? Object.assign({}, ...["index", "sse", "stdio", "streamableHttp"].map((name) => require(`@modelcontextprotocol/sdk/client/${name}.js`)))
  : { ...require("@modelcontextprotocol/client"), ...require("@modelcontextprotocol/client/stdio") };

/**
 * Signs in as an application does: it connects, is sent to the issuer, and redeems the code.
 * @param {Target} target
 * @returns {Promise<object>} the provider that holds the tokens
 */
async function signIn(target) {
  const redirectUrl = "http://127.0.0.1/callback";
  /** @type {{client?: object, tokens?: object, verifier?: string, discovery?: object, answer?: URLSearchParams}} */
  const saved = { client: target.client_id && { client_id: target.client_id } };
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
    redirectToAuthorization: async (page) => {
      saved.answer = new URL((await fetch(page, { redirect: "manual" })).headers.get("location")).searchParams;
    },
  };
  const transport = new sdk.StreamableHTTPClientTransport(new URL(target.url), { authProvider });
  await new sdk.Client({ name: "typescript", version: "1" }).connect(transport, OPTIONS).catch((error) => {
    if (!saved.answer) throw error;
  });
  await transport.finishAuth(saved.answer.get("code"));
  return authProvider;
}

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
    const options = target.signs_in ? { authProvider: await signIn(target) } : undefined;
    const transport = target.command
      ? new sdk.StdioClientTransport({ command: target.command[0], args: target.command.slice(1) })
      : new (target.transport === "sse" ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport)(new URL(target.url), options);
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
