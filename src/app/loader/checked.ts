// An extension's file is compiled without a look at its types. These slips would otherwise fail far away, or in silence.
import type { Cairn } from "../../api/extension.ts";
import type { Hooks } from "../../api/hooks.ts";
import type { Tool } from "../../api/tool.ts";
import type { ToolOutput } from "../../protocol/events.ts";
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

const text = Type.String();
const maybeText = Type.Optional(text);
const row = { id: text, text, badge: maybeText, detail: maybeText };
const BODIES: Record<PanelBody["kind"], object> = {
  text: Type.Object({ text }),
  list: Type.Object({ rows: Type.Array(Type.Object(row)) }),
  diff: Type.Object({ files: Type.Array(Type.Object({ path: text, patch: text })) }),
  graph: Type.Object({ nodes: Type.Array(Type.Object({ ...row, needs: Type.Array(text) })) }),
  image: Type.Object({ data: text, mimeType: text }),
  form: Type.Object({ submit: Type.Object({ label: text, command: Type.Object({ type: text }) }) }),
};
const DRAWING = Type.Object({
  title: maybeText,
  body: Type.Optional(Type.Object({ kind: Type.Enum(Object.keys(BODIES)) })),
});
const TOOL = Type.Object({ name: Type.String({ minLength: 1 }), description: text, parameters: Type.Object({}) });

/** What a tool throws on purpose is for the model. These are faults in its code. */
const isBug = (error: unknown): boolean => error instanceof TypeError || error instanceof ReferenceError;

/** Changes `cairn` in place. `explain` leads an error's message with its file and line. */
export function addChecks(cairn: Cairn, explain: (error: unknown) => string): void {
  const [addTool, hook] = [cairn.addTool.bind(cairn), cairn.hook.bind(cairn)];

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
    if (!Object.hasOwn(HOOKS, name))
      throw new Error(`There is no hook "${name}". There are: ${Object.keys(HOOKS).join(", ")}.`);
    if (name !== "result") return hook(name, handler);
    hook("result", async (ended) => {
      const result = await (handler as Hooks["result"])(ended);
      return result && drawable(result);
    });
  };
}
