// A scripted model that speaks Anthropic's Messages API, so that Claude Code can run with no account.
// It answers each prompt below with one tool call, and then repeats that call's result.
// usage: node model.js PORT
const { randomUUID } = require("node:crypto");
const http = require("node:http");
const { json } = require("node:stream/consumers");

const script = [
  { prompt: "How much is the blue kettle?", name: "mcp__mcpe2e__search", input: { query: "blue kettle" } },
  { prompt: "Put two in a cart.", name: "mcp__mcpe2e__add_to_cart", input: { sku: "00742", quantity: 2 } },
];

/** @typedef {{ type: string, text?: string, content?: string | Block[] }} Block */

/** Returns the call to make, or the text to answer with. @type {(messages: { content: string | Block[] }[]) => (typeof script)[0] | string} */
function nextMove(messages) {
  for (const block of messages.flatMap((message) => message.content).reverse()) {
    if (block.type === "tool_result") return `The shop says: ${block.content[0].text ?? block.content}`;
    const call = script.find(({ prompt }) => (block.text ?? String(block)).includes(prompt));
    if (call) return call;
  }
  return "My script does not have that prompt.";
}

http.createServer(async (request, response) => {
  if (request.method !== "POST") return response.end();
  const move = nextMove((await json(request)).messages);
  const [block, delta, stop] = typeof move === "string"
    ? [{ type: "text", text: "" }, { type: "text_delta", text: move }, "end_turn"]
    : [{ type: "tool_use", id: randomUUID(), name: move.name, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(move.input) }, "tool_use"];
  const usage = { input_tokens: 0, output_tokens: 0 };
  const events = [
    { type: "message_start", message: { id: randomUUID(), type: "message", role: "assistant", model: "scripted", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: stop }, usage },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}).listen(Number(process.argv[2]), "127.0.0.1");
