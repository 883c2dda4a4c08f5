import type { Extension } from "../../api/extension.ts";
import type { Tool, ToolResult } from "../../api/tool.ts";

/** The default export of a pi extension. */
export type PiFactory = (pi: never) => unknown;

interface PiTool extends Pick<Tool, "name" | "description" | "parameters"> {
  execute(id: string, args: unknown, signal: AbortSignal): Promise<ToolResult>;
}

/** The factory runs once for each session. */
export function fromPi(factory: PiFactory, { path }: { path: string }): Extension {
  return {
    name: path,
    async setup(cairn) {
      const registerTool = (tool: PiTool): void =>
        cairn.addTool({ ...tool, execute: (args, { callId, signal }) => tool.execute(callId, args, signal) });
      await factory({ registerTool } as never);
    },
  };
}
