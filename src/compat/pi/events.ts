// Each of pi's events, as the hook or the event of Cairn's that raises it.
import type { Cairn } from "../../api/extension.ts";
import type { Passage } from "../../api/hooks.ts";
import type { AgentEvent, EventOf } from "../../protocol/events.ts";
import { modelName } from "../../protocol/models.ts";
import { beforeAgentStart } from "./before-agent-start.ts";
import type { Link } from "./link.ts";
import { type Answer, contentOf, logged } from "./shapes.ts";

/** Calls one handler. `ctx` overrides parts of its context. */
export type Raise = (fields?: object, ctx?: object) => Promise<Answer | undefined>;
export type Source = (cairn: Cairn, raise: Raise, link: Link) => void;

/** `fieldsOf` gives nothing for an event that pi would not raise. A handler gets a copy, since the log holds the original. */
function following<Type extends AgentEvent["type"]>(
  type: Type,
  fieldsOf: (cairn: Cairn) => (event: EventOf<Type>) => object | undefined = () => (event) => event,
): Source {
  return (cairn, raise, link) => {
    const convert = fieldsOf(cairn);
    cairn.follow(type, async (event) => {
      const fields = convert(event);
      const answer = fields && (await raise(structuredClone(fields)));
      if (answer?.message || answer?.entries?.length || answer?.continue)
        throw link.unsupported(`changing the conversation from ${type}`);
    });
  };
}

/** Turns are counted from each `agent_start`. */
function numberedTurn(type: "turn_start" | "turn_end"): Source {
  return following(type, (cairn) => {
    let turnIndex = 0;
    cairn.follow("agent_start", () => (turnIndex = 0));
    return (event) => ({ ...event, turnIndex: turnIndex++, timestamp: Date.now() });
  });
}

function leaving(fieldsOf: (passage: Passage) => object | undefined): Source {
  return (cairn, raise) =>
    cairn.hook("beforeLeave", async (passage) => {
      const fields = fieldsOf(passage);
      return fields && (await raise(fields))?.cancel ? "stay" : undefined;
    });
}

const otherFile = ({ cause, file }: Passage): string | undefined => (cause === "reload" ? undefined : file);

export const SOURCES: Record<string, Source> = {
  session_start: (cairn, raise) =>
    cairn.hook("opened", async (passage) => {
      const { cause } = passage;
      await raise({ reason: cause === "process" ? "startup" : cause, previousSessionFile: otherFile(passage) });
    }),
  session_shutdown: (cairn, raise) =>
    cairn.onClose(async (passage) => {
      const { cause } = passage;
      await raise({ reason: cause === "process" ? "quit" : cause, targetSessionFile: otherFile(passage) });
    }),
  resources_discover: (cairn, raise) =>
    cairn.hook("opened", async ({ cause }) => {
      const answer = await raise({ cwd: cairn.env.cwd, reason: cause === "reload" ? cause : "startup" });
      const paths = { skills: answer?.skillPaths, prompts: answer?.promptPaths, themes: answer?.themePaths };
      const kinds = ["skills", "prompts", "themes"] as const;
      await cairn.addResources(kinds.flatMap((kind) => (paths[kind] ?? []).map((path) => ({ kind, path }))));
    }),
  session_before_switch: leaving(({ cause, file, fork }) =>
    fork ? undefined : { reason: cause, targetSessionFile: file },
  ),
  session_before_fork: leaving(({ fork }) => fork),
  session_info_changed: following("session_info_changed"),
  // While its extensions live, a session can only change its branch.
  session_tree: following("session_changed", () => ({ session }) => ({
    newLeafId: session.entries.at(-1)?.id ?? null,
  })),
  session_compact: following("compaction_end", ({ session }) => ({ entryId, result, reason, willRetry }) => {
    const compactionEntry = session.outline().findLast(({ id }) => id === entryId);
    return result && { compactionEntry, reason, willRetry, fromExtension: result.details.author === "extension" };
  }),

  input: (cairn, raise) =>
    cairn.hook("input", async (text, { origin, images, lane }) => {
      const source =
        origin !== "user" ? "extension" : cairn.ui.interactive && cairn.mode !== "tui" ? "rpc" : "interactive";
      const answer = await raise({
        text,
        images: images?.length ? images : undefined,
        source,
        streamingBehavior: lane,
      });
      if (answer?.action === "handled") return "handled";
      return answer?.action === "transform" ? { text: answer.text ?? text, images: answer.images } : undefined;
    }),
  before_agent_start: beforeAgentStart,
  agent_start: following("agent_start"),
  agent_end: following("agent_end"),
  agent_settled: following("agent_settled"),
  turn_start: numberedTurn("turn_start"),
  turn_end: numberedTurn("turn_end"),
  message_start: following("message_start"),
  message_end: following("message_end"),

  tool_call: (cairn, raise, link) =>
    cairn.hook("screen", async ({ callId, tool, args }) => {
      const event = { toolCallId: callId, toolName: tool, input: structuredClone(args) };
      const answer = await raise(event);
      if (answer?.block) {
        if (answer.terminate) link.terminating.add(callId);
        return { deny: answer.reason || `${link.path} blocked this call.` };
      }
      return JSON.stringify(event.input) === JSON.stringify(args) ? undefined : { args: event.input };
    }),
  tool_result: (cairn, raise) =>
    cairn.hook("result", async ({ action, outcome, result }) => {
      if (!action || outcome === "denied" || outcome === "skipped") return undefined;
      const given = { content: result.content, details: result.details, isError: outcome !== "succeeded" };
      const answer = await raise({ toolCallId: action.callId, toolName: action.tool, input: action.args, ...given });
      if (!answer) return undefined;
      const { content = given.content, details = given.details, isError = given.isError } = answer;
      // Other content is no longer what the source holds.
      const source = answer.content ? undefined : result.source;
      return cairn.env.keys.hide({ ...result, content: contentOf(content), details: logged(details), isError, source });
    }),
  tool_execution_start: following("tool_execution_start"),
  tool_execution_update: following("tool_execution_update"),
  tool_execution_end: following("tool_execution_end"),

  model_select: following("model_changed", ({ session }) => {
    let current = session.model;
    return ({ model }) => {
      const previousModel = current;
      current = model;
      // The event also tells of a window that turned out smaller.
      const isSame = previousModel && modelName(previousModel) === modelName(model);
      return isSame ? undefined : { model, previousModel, source: "set" };
    };
  }),
  thinking_level_select: following("thinking_level_changed", ({ session }) => {
    let current = session.thinkingLevel();
    return ({ level }) => ({ previousLevel: current, level: (current = level) });
  }),
};
