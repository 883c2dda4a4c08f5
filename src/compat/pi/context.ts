// The `ctx` that pi hands to every handler, command and tool.
import { dirname } from "node:path";
import type { Cairn, Mode, Session } from "../../api/extension.ts";
import type { CompactionResult, EventOf } from "../../protocol/events.ts";
import type { Link } from "./link.ts";
import { type Screen, uiOf } from "./ui.ts";

interface CompactOptions {
  customInstructions?: string;
  onComplete?(result: CompactionResult): void;
  onError?(error: unknown): void;
}

const MODES: Record<Mode, string> = { tui: "tui", print: "print", json: "json", rpc: "rpc", sdk: "rpc", acp: "rpc" };

function sessionManagerOf(link: Link, { session, env }: Cairn): object {
  const known = {
    getEntries: () => [...session.allEntries()],
    getEntry: (id: string) => session.allEntries().find((entry) => entry.id === id),
    getBranch(fromId?: string) {
      if (fromId !== undefined) throw link.unsupported("an entry's id in ctx.sessionManager.getBranch");
      return [...session.entries()];
    },
    getLeafEntry: () => session.outline().at(-1),
    getLeafId: () => session.outline().at(-1)?.id ?? null,
    getLabel: (id: string) =>
      session
        .allEntries()
        .filter((entry) => entry.type === "label")
        .findLast(({ targetId }) => targetId === id)?.label,
    getCwd: () => env.cwd,
    getSessionId: () => session.id,
    getSessionFile: () => session.file,
    getSessionDir: () => (session.file ? dirname(session.file) : ""),
    getSessionName: () => session.name(),
  };
  return link.lacking(known, "ctx.sessionManager", "getHeader getTree buildContextEntries buildSessionProjection");
}

export const findModel = (
  session: Session,
  provider: string,
  id: string,
): ReturnType<Session["models"]>[0] | undefined =>
  session.models().find((model) => model.provider === provider && model.id === id);

function modelRegistryOf(link: Link, { session }: Cairn): object {
  const all = (): unknown[] => [...session.models()];
  const known = { getAll: all, getAvailable: all, find: findModel.bind(undefined, session) };
  const lacking = "complete stream streamSimple classify findOfType hasConfiguredAuth getApiKeyAndHeaders getApiKey";
  return link.lacking(known, "ctx.modelRegistry", lacking);
}

/** A run is not interrupted for it, as it is in pi: the compaction comes before the next request. */
function compactorOf(cairn: Cairn): (options?: CompactOptions) => void {
  const { session } = cairn;
  const waiting: CompactOptions[] = [];
  cairn.on("compaction_end", ({ result, errorMessage }: EventOf<"compaction_end">) => {
    for (const options of waiting.splice(0))
      if (result) options.onComplete?.(result);
      else options.onError?.(new Error(errorMessage ?? "The compaction was stopped."));
  });
  return (options = {}) => {
    waiting.push(options);
    session.compact({ focus: options.customInstructions }).catch((error: unknown) => {
      // One that was refused never started, so no event ends it.
      if (waiting.includes(options)) waiting.splice(waiting.indexOf(options), 1)[0]!.onError?.(error);
    });
  };
}

/** All that there is before a session exists. */
export function screenContextOf(link: Link, screen: Screen): object {
  return { cwd: link.cwd, mode: MODES[screen.mode], hasUI: screen.ui.interactive, ui: uiOf(link, screen) };
}

export function contextOf(link: Link, cairn: Cairn): object {
  const { session, ui } = cairn;
  const known = {
    ...screenContextOf(link, cairn),
    get hasUI() {
      return ui.interactive;
    },
    get model() {
      return session.model;
    },
    get thinkingLevel() {
      return session.thinkingLevel();
    },
    get signal() {
      return session.signal();
    },
    sessionManager: sessionManagerOf(link, cairn),
    modelRegistry: modelRegistryOf(link, cairn),
    isIdle: () => session.isIdle,
    waitForIdle: () => session.whenIdle(),
    abort: () => void session.abort(),
    hasPendingMessages: () => session.queued() > 0,
    shutdown: () => void session.whenIdle().then(() => ui.show({ method: "quit" })),
    reload: async () => session.reload(),
    getContextUsage: () => session.contextUsage(),
    compact: compactorOf(cairn),
    getSystemPrompt: () => session.systemPrompt(),
  };
  const lacking =
    "scopedModels isProjectTrusted getSystemPromptOptions newSession fork navigateTree switchSession tools executeTool";
  return link.lacking(known, "ctx", lacking);
}
