// What a subagent really did. It is written to its log as it happens, and so is known even after a crash.
import { join } from "node:path";
import type { Cairn } from "../../api/extension.ts";
import { pathIn } from "../../api/paths.ts";
import type { Scan } from "../../api/project.ts";
import type { Job } from "../../api/shell.ts";
import type { Effect } from "../../api/tool.ts";
import { type Entry, markOf, messageIn, usageIn } from "../../protocol/entries.ts";
import {
  addUsage,
  type CallOutcome,
  emptyUsage,
  isBroken,
  type Message,
  textOf,
  typedText,
} from "../../protocol/messages.ts";
import type { Outcome } from "../../protocol/outcome.ts";
import type { SubagentEnd } from "../../protocol/subagents.ts";
import { fingerprintOf, othersWrite, SMALL_FILE_BYTES } from "../../tools/seen.ts";
import { Answer } from "../../view/answer.ts";

const AUTHORIZED = "cairn:effects";
const FOUND_CHANGED = "cairn:changed";
const JOB_STATE = "cairn:job-state";

interface Authorized {
  toolCallId: string;
  tool: string;
  effects: readonly Effect[] | undefined;
}

/** Empty if the project could not be scanned. */
interface Found {
  paths?: string[];
  overwritten?: string[];
}

/** A call that leaves its command running has succeeded, which says nothing of the command. */
interface JobState {
  toolCallId: string;
  outcome: CallOutcome;
}

const CUT_OFF: Outcome = { status: "interrupted", reason: "Cairn's process ended while it worked." };

/** Set it up after all that may deny a call. Returns what to call once the subagent's jobs have ended. */
export function keepAccount(
  cairn: Cairn,
  log: (type: string, data: unknown) => void,
  mayWrite: boolean,
): () => Promise<void> {
  const { project, shell, files, cwd } = cairn.env;
  const startedAt = Date.now();
  let before: Scan | undefined;
  const jobsByCall = new Map<string, Job>();

  /** A file that is just as another agent's tool left it was not changed by this one's command. */
  async function whose(name: string): Promise<"own" | "other's" | "both"> {
    const path = join(cwd, name);
    const write = othersWrite({ files, path, sessionId: cairn.session.id });
    if (!write || write.at < startedAt) return "own";
    const facts = await files.stat(path);
    const bytes = facts?.kind === "file" && (await files.read(path, { start: 0, length: SMALL_FILE_BYTES }));
    return bytes && fingerprintOf(facts, bytes) === write.fingerprint ? "other's" : "both";
  }

  async function compare(): Promise<void> {
    if (!before) return;
    const changes = (await project.scan()).changesSince(before);
    before = undefined;
    const found: Required<Found> = { paths: [], overwritten: [] };
    for (const { path, isFolder, ignored } of changes ?? []) {
      const writer = isFolder || ignored ? undefined : await whose(path);
      if (writer === "own" || writer === "both") found.paths.push(path);
      if (writer === "both") found.overwritten.push(path);
    }
    if (!changes || found.paths.length > 0) log(FOUND_CHANGED, changes ? found : {});
  }

  cairn.hook("authorize", async ({ callId: toolCallId, tool, effects }, signal) => {
    if (effects?.length === 0) return;
    const isOpaque = effects?.some(({ kind }) => kind === "run") ?? true;
    if (isOpaque && mayWrite) before ??= await project.scan(signal).catch(() => undefined);
    log(AUTHORIZED, { toolCallId, tool, effects } satisfies Authorized);
  });
  cairn.hook("result", ({ action, result }) => {
    const { jobId, exitCode } = (result.details ?? {}) as { jobId?: number; exitCode?: number };
    const job = shell.jobs().find(({ id }) => id === jobId);
    if (action && job && exitCode === undefined) {
      jobsByCall.set(action.callId, job);
      log(JOB_STATE, { toolCallId: action.callId, outcome: "unknown" } satisfies JobState);
    }
    return shell.jobs().some(({ running }) => running) ? undefined : compare();
  });
  return async () => {
    for (const [toolCallId, { ended }] of jobsByCall) {
      const { exitCode } = await ended;
      if (exitCode !== undefined)
        log(JOB_STATE, { toolCallId, outcome: exitCode === 0 ? "succeeded" : "failed" } satisfies JobState);
    }
    await compare();
  };
}

const nameIn = (cwd: string, path: string): string => (pathIn(cwd, path) ?? path) || ".";

/** Its answer, whole though the output limit split it, or else its last words on the way there. */
function reportIn(messages: readonly Message[]): string {
  const answer = new Answer();
  let report = "";
  for (const message of messages) {
    answer.add(message);
    if (message.role === "assistant" && !isBroken(message))
      report = (answer.text || textOf(message.content)).trim() || report;
  }
  return report;
}

/** The latest run in a subagent's log. Without `outcome`, it is what the log says. */
export function accountOf(id: string, branch: readonly Entry[], cwd: string, outcome?: Outcome): SubagentEnd {
  const entries = branch.slice(
    Math.max(
      0,
      branch.findLastIndex((entry) => markOf(entry, "cairn:accepted")),
    ),
  );
  const messages = entries.flatMap((entry) => messageIn(entry) ?? []);
  const records = <Data>(type: string): Data[] =>
    entries.flatMap((entry) => (entry.type === "custom" && entry.customType === type ? [entry.data as Data] : []));
  const outcomes = new Map(
    messages.flatMap((message) => (message.role === "toolResult" ? [[message.toolCallId, message.outcome]] : [])),
  );
  for (const job of records<JobState>(JOB_STATE)) outcomes.set(job.toolCallId, job.outcome);
  const calls = records<Authorized>(AUTHORIZED).map((call) => ({
    ...call,
    outcome: outcomes.get(call.toolCallId) ?? "unknown",
  }));
  const pathsOf = (kind: "read" | "write", counts: CallOutcome[]): string[] => {
    const effects = calls.flatMap((call) => (counts.includes(call.outcome) && call.effects) || []);
    return [...new Set(effects.flatMap((effect) => (effect.kind === kind ? nameIn(cwd, effect.path) : [])))];
  };
  const changed = pathsOf("write", ["succeeded", "unknown"]);
  const found = records<Found>(FOUND_CHANGED);
  const commands = calls.flatMap(({ tool, effects, outcome: ended }) =>
    (effects ?? [undefined]).flatMap((effect) =>
      effect?.kind === "read" || effect?.kind === "write" || ended === "skipped"
        ? []
        : { command: effect?.kind === "run" ? effect.command : tool, outcome: ended },
    ),
  );
  const isUnseen = found.some(({ paths }) => !paths) || (!outcome && commands.some((run) => run.outcome === "unknown"));
  const replies = messages.filter((message) => message.role === "assistant").filter((reply) => !isBroken(reply));
  const usage = emptyUsage();
  for (const used of entries.map(usageIn)) if (used) addUsage(usage, used);
  return {
    id,
    outcome: outcome ?? records<Outcome>("cairn:settled")[0] ?? CUT_OFF,
    report: reportIn(messages),
    read: pathsOf("read", ["succeeded"]),
    changed,
    changedMeanwhile: [...new Set(found.flatMap(({ paths = [] }) => paths))],
    overwritten: [...new Set(found.flatMap(({ overwritten = [] }) => overwritten))],
    ...(isUnseen && { mayHaveChangedMore: true }),
    commands,
    steering: messages.flatMap((message) =>
      message.role === "user" && message.origin === "user" ? typedText(message) : [],
    ),
    steps: replies.length,
    usage,
    durationMs: Date.parse(entries.at(-1)?.timestamp ?? "") - Date.parse(entries[0]?.timestamp ?? "") || 0,
  };
}
