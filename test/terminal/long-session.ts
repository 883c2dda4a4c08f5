/** A session file that Cairn and pi both read. Each round is four messages: a question, a call, its result and an answer. */
export function longSession(cwd: string, rounds: number): string {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { ...none, totalTokens: 0, cost: { ...none, total: 0 } };
  const reply = { role: "assistant", api: "openai-completions", provider: "lab", model: "m", usage };
  const text = (words: string) => [{ type: "text", text: words }];
  const messages = Array.from({ length: rounds }, (_, n) => [
    { role: "user", content: text(`Question ${n}.`) },
    {
      ...reply,
      stopReason: "toolUse",
      content: [{ type: "toolCall", id: `c${n}`, name: "bash", arguments: { command: `seq ${n}` } }],
    },
    {
      role: "toolResult",
      toolCallId: `c${n}`,
      toolName: "bash",
      isError: false,
      content: text("a line of output\n".repeat(12)),
    },
    {
      ...reply,
      stopReason: "stop",
      content: text(`Answer ${n}. It is **done**.\n\n- one\n- 两个\n\n\`\`\`js\nconst n = ${n};\n\`\`\``),
    },
  ]).flat();
  const timestamp = new Date(0).toISOString();
  const entries = messages.map((message, index) => ({
    type: "message",
    id: `e${index}`,
    parentId: index > 0 ? `e${index - 1}` : null,
    timestamp,
    message: { ...message, timestamp: 0 },
  }));
  return [{ type: "session", version: 3, id: "long", timestamp, cwd }, ...entries]
    .map((entry) => `${JSON.stringify(entry)}\n`)
    .join("");
}
