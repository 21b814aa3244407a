// Calls one tool with the official TypeScript client, and prints what it saw as JSON.
// usage: NODE_PATH=node_modules node client.cjs TOOL ARGUMENTS (URL | COMMAND...)
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { SSEClientTransport } = require("@modelcontextprotocol/sdk/client/sse.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const { CreateMessageRequestSchema, ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

/**
 * @param {string[]} target a URL, or a command with its arguments
 * @returns {import("@modelcontextprotocol/sdk/shared/transport.js").Transport}
 */
function transportTo([command, ...args]) {
  if (!command.startsWith("http://")) return new StdioClientTransport({ command, args });
  return new (command.endsWith("/sse") ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(command));
}

/** @returns {Promise<void>} */
async function main() {
  const [name, args, ...target] = process.argv.slice(2);
  const client = new Client({ name: "typescript", version: "1" }, { capabilities: { elicitation: {}, sampling: {} } });
  /** @type {string[]} */
  const errors = [];
  client.onerror = (error) => errors.push(error.message);
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { name: "Ada" } }));
  client.setRequestHandler(CreateMessageRequestSchema, () => ({ role: "assistant", model: "none", content: { type: "text", text: "pong" } }));
  await client.connect(transportTo(target));

  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  const prompts = (await client.listPrompts()).prompts.map((prompt) => prompt.name);
  const { contents } = await client.readResource({ uri: (await client.listResources()).resources[0].uri });
  let progress = 0;
  const result = await client.callTool({ name, arguments: JSON.parse(args) }, undefined, { onprogress: () => progress++ });
  console.log(JSON.stringify({ tools, prompts, contents, result, progress, errors }));
  await client.close();
}

main();
