// An extension's file is compiled without a look at its types. These slips would otherwise fail far away, or in silence.
import type { Cairn } from "../../api/extension.ts";
import type { Hooks } from "../../api/hooks.ts";
import type { Tool } from "../../api/tool.ts";
import type { AgentEvent, ToolOutput } from "../../protocol/events.ts";
import type { PanelBody } from "../../protocol/panels.ts";
import { mismatchOf } from "../../protocol/schema.ts";
import { Type } from "../../protocol/type.ts";

const HOOKS: Record<keyof Hooks, true> = {
  opened: true,
  beforeLeave: true,
  input: true,
  beforeRun: true,
  instructions: true,
  brief: true,
  reply: true,
  prepare: true,
  screen: true,
  authorize: true,
  result: true,
  summarize: true,
  beforeSettle: true,
  stopped: true,
  settling: true,
  constraints: true,
};

const EVENTS: Record<AgentEvent["type"], true> = {
  agent_start: true,
  agent_end: true,
  agent_settled: true,
  turn_start: true,
  turn_end: true,
  message_start: true,
  message_update: true,
  message_end: true,
  tool_execution_start: true,
  tool_execution_running: true,
  tool_execution_update: true,
  tool_execution_end: true,
  queue_update: true,
  compaction_start: true,
  compaction_end: true,
  auto_retry_start: true,
  auto_retry_end: true,
  entry_appended: true,
  session_info_changed: true,
  thinking_level_changed: true,
  model_changed: true,
  permissions_changed: true,
  session_changed: true,
  bash_execution_update: true,
  notice: true,
  panel: true,
  subagent_start: true,
  subagent_event: true,
  subagent_end: true,
  extension_ui_request: true,
  extension_ui_closed: true,
  extension_error: true,
};

const text = Type.String();
const maybeText = Type.Optional(text);
const field = Type.Object({ name: text, label: text, input: text, options: Type.Optional(Type.Array(text)) });
const action = Type.Object({
  label: text,
  command: Type.Object({ type: text }),
  fields: Type.Optional(Type.Array(field)),
});
const actions = Type.Optional(Type.Array(action));
const row = { id: text, text, badge: maybeText, detail: maybeText, actions };
const BODIES: Record<PanelBody["kind"], object> = {
  text: Type.Object({ text }),
  list: Type.Object({ rows: Type.Array(Type.Object(row)) }),
  diff: Type.Object({ files: Type.Array(Type.Object({ path: text, patch: text })) }),
  graph: Type.Object({ nodes: Type.Array(Type.Object({ ...row, needs: Type.Array(text) })) }),
  image: Type.Object({ data: text, mimeType: text }),
  form: Type.Object({ submit: action }),
};
const kind = Type.Enum(Object.keys(BODIES));
const PANEL = Type.Object({ kind, title: text, actions });
const DRAWING = Type.Object({ title: maybeText, body: Type.Optional(Type.Object({ kind })) });
const TOOL = Type.Object({ name: Type.String({ minLength: 1 }), description: text, parameters: Type.Object({}) });

/** What a tool throws on purpose is for the model. These are faults in its code. */
const isBug = (error: unknown): boolean => error instanceof TypeError || error instanceof ReferenceError;

function assertKnown(what: string, name: string, known: object): void {
  if (!Object.hasOwn(known, name))
    throw new Error(`There is no ${what} "${name}". There are: ${Object.keys(known).join(", ")}.`);
}

/** Changes `cairn` in place. `explain` leads an error's message with its file and line. */
export function addChecks(cairn: Cairn, explain: (error: unknown) => string): void {
  const [addTool, hook, on] = [cairn.addTool.bind(cairn), cairn.hook.bind(cairn), cairn.on.bind(cairn)];
  const { ui } = cairn;

  /** A drawing is logged, so a bad one would break every screen that ever shows the session. */
  function drawable<Output extends ToolOutput>(output: Output): Output {
    const drawing = output?.drawing;
    const mismatch =
      drawing &&
      (mismatchOf(DRAWING, drawing) ?? (drawing.body && mismatchOf(BODIES[drawing.body.kind], drawing.body)));
    if (!mismatch) return output;
    cairn.ui.show({
      method: "notify",
      notifyType: "error",
      message: explain(`A drawing was left out: ${mismatch.text}.`),
    });
    return { ...output, drawing: undefined };
  }

  cairn.addTool = <Args>(tool: Tool<Args>): void => {
    const problem = mismatchOf(TOOL, tool)?.text ?? (typeof tool.execute !== "function" && "it needs execute()");
    if (problem) throw new Error(`That is no tool: ${problem}.`);
    addTool<Args>({
      ...tool,
      async execute(args, context) {
        try {
          return drawable(
            await tool.execute(args, { ...context, update: (output) => context.update(drawable(output)) }),
          );
        } catch (error) {
          throw isBug(error) ? new Error(explain(error)) : error;
        }
      },
    });
  };

  cairn.hook = (name, handler) => {
    assertKnown("hook", name, HOOKS);
    if (name !== "result") return hook(name, handler);
    hook("result", async (ended) => {
      const result = await (handler as Hooks["result"])(ended);
      return result && drawable(result);
    });
  };

  cairn.on = (type, observer) => {
    assertKnown("event", type, EVENTS);
    on(type, observer);
  };

  const publish: Cairn["ui"]["publish"] = (key, panel) => {
    if (typeof key !== "string") throw new Error("publish takes a key, and then the panel.");
    const mismatch = panel && (mismatchOf(PANEL, panel) ?? mismatchOf(BODIES[panel.kind], panel));
    if (mismatch) throw new Error(`The panel "${key}" can't be drawn: ${mismatch.text}.`);
    ui.publish(key, panel);
  };
  Object.assign(cairn, { ui: { ...ui, publish } });
}
