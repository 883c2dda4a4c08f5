import { resolve } from "node:path";
import type { ToolCall, ToolCallContent, ToolCallLocation, ToolCallStatus, ToolKind } from "@agentclientprotocol/sdk";
import { parsePatch, type StructuredPatchHunk } from "diff";
import type { CallState, ItemOf } from "../../protocol/view.ts";
import { CALL_STATES, describeCall } from "../../view/describe.ts";
import { untagged } from "../../view/tags.ts";
import { terminalLine, terminalText } from "../../view/terminal-text.ts";
import { fenced, textContent } from "./markdown.ts";

type Call = Omit<ItemOf<"call">, "kind" | "callId">;
type Details = { patch?: unknown; firstChangedLine?: unknown } | undefined;

const KINDS = new Map<string, ToolKind>([
  ["read", "read"],
  ["write", "edit"],
  ["edit", "edit"],
  ["bash", "execute"],
  ["grep", "search"],
  ["find", "search"],
  ["ls", "search"],
  ["task", "think"],
  ["compact", "think"],
]);

const STATUSES: Record<CallState, ToolCallStatus> = {
  requested: "pending",
  awaiting: "pending",
  running: "in_progress",
  succeeded: "completed",
  failed: "failed",
  interrupted: "failed",
  denied: "failed",
  skipped: "failed",
  unknown: "failed",
};

export const isOver = ({ state }: Call): boolean => ["completed", "failed"].includes(STATUSES[state]);

function sideOf({ lines }: StructuredPatchHunk, sign: "-" | "+"): string {
  const isOnSide = (line: string): boolean => line.startsWith(sign) || line.startsWith(" ");
  const endOf = (index: number): string => (lines[index + 1]?.startsWith("\\") ? "" : "\n");
  return lines.map((line, index) => (isOnSide(line) ? line.slice(1) + endOf(index) : "")).join("");
}

/** A diff for each hunk, since the log keeps patches and not whole files. A patch that was cut is shown as text. */
export function diffsOf(patch: string, cwd: string): ToolCallContent[] {
  try {
    const diffs = parsePatch(patch).flatMap(({ newFileName = "", hunks }) =>
      hunks.map((hunk): ToolCallContent => {
        const [oldText, newText] = [sideOf(hunk, "-") || null, sideOf(hunk, "+")];
        return { type: "diff", path: resolve(cwd, newFileName), oldText, newText };
      }),
    );
    if (diffs.length > 0) return diffs;
  } catch {
    // Its line counts no longer add up.
  }
  return [textContent(fenced(patch))];
}

function contentOf({ state, output }: Call, cwd: string): ToolCallContent[] {
  const patch = (output?.details as Details)?.patch;
  if (state === "succeeded" && typeof patch === "string" && patch) return diffsOf(patch, cwd);
  const content = (output?.content ?? []).flatMap((block): ToolCallContent | [] => {
    if (block.type === "image") return { type: "content", content: block };
    return block.text ? textContent(fenced(terminalText(untagged(block.text)))) : [];
  });
  // The protocol has one word for all the ways in which a call doesn't succeed.
  const isBlurred = STATUSES[state] === "failed" && state !== "failed";
  return isBlurred ? [textContent(`*${CALL_STATES[state].text}*`), ...content] : content;
}

function locationsOf({ args, output }: Call, cwd: string): ToolCallLocation[] {
  if (typeof args.path !== "string") return [];
  const line = (output?.details as Details)?.firstChangedLine ?? args.offset;
  return [{ path: resolve(cwd, args.path), ...(Number.isInteger(line) && Number(line) > 0 && { line: Number(line) }) }];
}

export function toolCallOf(call: Call, cwd: string): ToolCall {
  const { id, tool, args, state } = call;
  return {
    toolCallId: id,
    title: terminalLine(describeCall(tool, args)),
    name: tool,
    kind: KINDS.get(tool) ?? "other",
    status: STATUSES[state],
    content: contentOf(call, cwd),
    locations: locationsOf(call, cwd),
  };
}
