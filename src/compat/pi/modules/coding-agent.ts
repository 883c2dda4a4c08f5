import { realpathSync } from "node:fs";
import { resolve } from "node:path";

export { createBashTool, createBashTool as createBashToolDefinition } from "./bash-tool.ts";
export * from "./truncate.ts";

/** Where a pi user's projects keep an extension's files. */
export const CONFIG_DIR_NAME = ".pi";

export const defineTool = <Tool>(tool: Tool): Tool => tool;

export const isToolCallEventType = (name: string, event: { toolName: string }): boolean => event.toolName === name;
const isResultOf = (name: string) => (event: { toolName: string }) => isToolCallEventType(name, event);
export const [isBashToolResult, isReadToolResult, isEditToolResult, isWriteToolResult] = [
  "bash",
  "read",
  "edit",
  "write",
].map(isResultOf);
export const [isGrepToolResult, isFindToolResult, isLsToolResult] = ["grep", "find", "ls"].map(isResultOf);

const queues = new Map<string, Promise<unknown>>();

function identityOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** Runs the changes of one file one after another. */
export function withFileMutationQueue<Result>(path: string, change: () => Promise<Result>): Promise<Result> {
  const file = identityOf(path);
  const result = (queues.get(file) ?? Promise.resolve()).then(change);
  const leave = (): boolean => queues.get(file) === ended && queues.delete(file);
  const ended = result.then(leave, leave);
  queues.set(file, ended);
  return result;
}
