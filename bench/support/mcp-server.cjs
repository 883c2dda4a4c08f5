// The least that an MCP server can be, so that a call's time is the client's.
const ANSWERS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "lab", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "count", inputSchema: { type: "object", properties: { n: { type: "number" } } } }],
  }),
  "tools/call": (params) => ({ content: [{ type: "text", text: `counted ${params.arguments.n} times` }] }),
};

require("node:readline")
  .createInterface(process.stdin)
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = ANSWERS[method]?.(params);
    const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });
