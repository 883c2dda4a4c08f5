import type { Outcome } from "../../protocol/outcome.ts";
import type { Standing } from "../../protocol/page.ts";
import type { Tone } from "../../protocol/panels.ts";
import type { CallState } from "../../protocol/view.ts";
import type { IconName } from "../ui/icons.ts";
import { type Phrase, t } from "./index.ts";

export interface Label {
  text: Phrase;
  tone: Tone;
  icon: IconName;
}

export const STANDINGS: Record<Standing | "unknown", Label> = {
  idle: { text: "Ready", tone: "muted", icon: "dash" },
  running: { text: "Running", tone: "active", icon: "clock" },
  waiting: { text: "Needs you", tone: "warning", icon: "question" },
  elsewhere: { text: "Open in another process", tone: "muted", icon: "terminal" },
  unknown: { text: "State unknown", tone: "warning", icon: "question" },
  verified: { text: "Verified", tone: "good", icon: "check" },
  unchecked: { text: "Finished, unchecked", tone: "plain", icon: "dash" },
  unmet: { text: "Not done", tone: "bad", icon: "close" },
  blocked: { text: "Blocked", tone: "warning", icon: "question" },
  failed: { text: "Failed", tone: "bad", icon: "warning" },
  undone: { text: "Since undone", tone: "plain", icon: "dash" },
  interrupted: { text: "Interrupted", tone: "warning", icon: "pause" },
};

export const labelOf = (outcome: Outcome): Label =>
  STANDINGS[outcome.status === "completed" ? outcome.verdict : outcome.status];

export const CALL_STATES: Record<CallState, Label> = {
  requested: { text: "Requested", tone: "muted", icon: "clock" },
  awaiting: { text: "Awaiting approval", tone: "warning", icon: "shield" },
  running: { text: "Running", tone: "active", icon: "clock" },
  succeeded: { text: "Succeeded", tone: "muted", icon: "check" },
  failed: { text: "Failed", tone: "bad", icon: "close" },
  interrupted: STANDINGS.interrupted,
  denied: { text: "Denied", tone: "warning", icon: "ban" },
  skipped: { text: "Not run", tone: "muted", icon: "dash" },
  unknown: { text: "Outcome unknown", tone: "warning", icon: "question" },
};

const TOOLS = new Map<string, Phrase>([
  ["read", "Read"],
  ["write", "Write"],
  ["edit", "Edit"],
  ["bash", "Run"],
  ["task", "Task"],
  ["compact", "Compact"],
  ["agent", "Subagent"],
]);

export const toolName = (tool: string): string => (TOOLS.has(tool) ? t(TOOLS.get(tool)!) : tool);
