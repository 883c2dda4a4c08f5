// A server's tools, resources and prompts, as Cairn's tools. None declares its effects from the server's hints.
import type { Client, ContentBlock, RequestOptions, Tool as ServerTool } from "@modelcontextprotocol/client";
import { clipped } from "../../api/clipped.ts";
import type { Cairn } from "../../api/extension.ts";
import type { McpLink, McpOffer, McpServer } from "../../api/mcp.ts";
import type { Tool } from "../../api/tool.ts";
import type { Arguments } from "../../protocol/messages.ts";
import { Type } from "../../protocol/type.ts";
import { isHidden } from "./exposure.ts";
import { promptLine, promptText } from "./prompts.ts";
import { fillIn } from "./questions.ts";
import { type Answer, resultOf } from "./results.ts";
import { plainSchema } from "./schema.ts";

const LONGEST_NAME = 128;

interface Operation extends Pick<Tool, "name" | "description" | "parameters" | "effects"> {
  send(client: Client, args: Arguments, options: RequestOptions): Promise<Answer>;
}

const lines = (texts: string[]): Answer => ({
  content: [{ type: "text", text: texts.join("\n") || "There are none." }],
});

const RESOURCES: Operation[] = [
  {
    name: "list_resources",
    description: "List the server's resources: its files, documents and data.",
    parameters: Type.Object({}),
    effects: () => [],
    async send(client, _, options) {
      const { resources } = await client.listResources(undefined, options);
      // Many servers with resources don't know this request.
      const templates = await client.listResourceTemplates(undefined, options).catch(() => undefined);
      const all = [
        ...resources,
        ...(templates?.resourceTemplates ?? []).map((one) => ({ ...one, uri: one.uriTemplate })),
      ];
      const readable = all.filter(({ uri }) => !uri.startsWith("ui://"));
      return lines(readable.map(({ uri, name, description }) => `${uri} ${clipped(description ?? name, 120)}`));
    },
  },
  {
    name: "read_resource",
    description: "Read a resource.",
    parameters: Type.Object({ uri: Type.String() }),
    async send(client, { uri }, options) {
      const { contents } = await client.readResource({ uri: uri as string }, options);
      return { content: contents.map((resource): ContentBlock => ({ type: "resource", resource })) };
    },
  },
];

const PROMPTS: Operation[] = [
  {
    name: "list_prompts",
    description: "List the server's prompts.",
    parameters: Type.Object({}),
    effects: () => [],
    send: async (client, _, options) => lines((await client.listPrompts(undefined, options)).prompts.map(promptLine)),
  },
  {
    name: "get_prompt",
    description: "Get the text of a prompt.",
    parameters: Type.Object({ name: Type.String(), values: Type.Optional(Type.Record(Type.String(), Type.String())) }),
    async send(client, { name, values }, options) {
      const params = { name: name as string, arguments: values as Record<string, string> | undefined };
      return lines([promptText(await client.getPrompt(params, options))]);
    },
  },
];

function operationOf(tool: ServerTool): Operation {
  return {
    // The name reaches the reviewer and the user's rules, where a sentence or a `*` could do harm.
    name: tool.name.replace(/[^\p{L}\p{N}_.-]/gu, "_").slice(0, LONGEST_NAME),
    description: tool.description ?? tool.title ?? "",
    parameters: plainSchema(tool.inputSchema),
    send: (client, args, options) =>
      client.callTool({ name: tool.name, arguments: args }, { ...options, toolDefinition: tool }),
  };
}

const converted = new WeakMap<McpOffer, Operation[]>();

function operationsOf({ env }: Cairn, { config }: McpServer, offer: McpOffer): Operation[] {
  // A tool that runs only as a task could never be called.
  const usable = offer.tools.filter(
    ({ name, execution }) => !isHidden(config, name) && execution?.taskSupport !== "required",
  );
  const own = env.keys.hide(usable).map(operationOf);
  const added = [...(offer.hasResources ? RESOURCES : []), ...(offer.hasPrompts ? PROMPTS : [])];
  const byName = new Map<string, Operation>();
  for (const operation of [...own, ...added.filter(({ name }) => !isHidden(config, name))])
    if (!byName.has(operation.name)) byName.set(operation.name, operation);
  return [...byName.values()];
}

export function toolsOf(cairn: Cairn, server: McpServer, link: McpLink, offer: McpOffer): Tool[] {
  if (!converted.has(offer)) converted.set(offer, operationsOf(cairn, server, offer));
  return converted.get(offer)!.map((operation) => ({
    ...operation,
    async execute(args, context) {
      const answer = await link.request(
        {
          signal: context.signal,
          onProgress: (text) => context.update({ content: [{ type: "text", text }] }),
          ask: (form, signal) => fillIn(cairn.ui, server.name, form, signal),
        },
        (client, options) => operation.send(client, args, options),
      );
      return resultOf(answer, cairn.env, context.model);
    },
  }));
}
