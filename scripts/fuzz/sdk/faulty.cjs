// A server on the official TypeScript SDK, whose tool crashes on a negative limit.
// Zod gives every integer a minimum of -(2^53 - 1), which must not hide the small negative numbers.
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { z } = require("zod/v4");

/**
 * @param {{limit: number}} args
 * @returns {{content: {type: "text", text: string}[]}}
 */
function blanks({ limit }) {
  return { content: [{ type: "text", text: " ".repeat(limit) }] };
}

const server = new McpServer({ name: "faulty", version: "1" });
server.registerTool("blanks", { inputSchema: { limit: z.number().int() }, annotations: { readOnlyHint: true } }, blanks);
server.connect(new StdioServerTransport());
