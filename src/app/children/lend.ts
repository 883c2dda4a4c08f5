// What a subagent gets from its parent. Hooks and tools are lent as they are, state and all, so it has no more rights.
import type { Environment } from "../../api/environment.ts";
import type { Cairn, Extension } from "../../api/extension.ts";
import type { Hooks, Ruling } from "../../api/hooks.ts";
import type { Job, Shell } from "../../api/shell.ts";
import type { Action, Tool } from "../../api/tool.ts";
import type { Kernel } from "../../core/kernel.ts";

/** These extensions are about one conversation, so each subagent has its own. */
const SET_UP_ANEW = new Set(["instructions", "files", "bash", "forgiveness", "compact", "jobs"]);
/** Depth is one, and the tasks, the checks and the verdict are the parent's. */
const WITHHELD = new Set(["agent", "task"]);
const WRITERS = new Set(["write", "edit"]);
const SEARCHERS = ["grep", "find", "ls"];

/** Runs the parent's code on a subagent's behalf, so that a dialog that it opens can say whose it is. */
export type OnBehalf = <Result>(work: () => Result) => Result;

export interface Loan {
  parent: Kernel;
  id: string;
  readOnly: boolean;
  onBehalf: OnBehalf;
}

const isOwn = ({ registry }: Kernel, tool: string): boolean => SET_UP_ANEW.has(registry.toolOwners.get(tool) ?? "");

/** The parent's shell, sandbox and all. Closing it ends only the jobs that were started through it. */
export function shellFor({ parent, readOnly }: Loan): Shell {
  const { shell } = parent.env;
  const jobs: Job[] = [];
  return {
    ...shell,
    async run(command, options) {
      const result = await shell.run(command, { ...options, readOnly });
      if (result.job) jobs.push(result.job);
      return result;
    },
    jobs: () => jobs,
    async close() {
      await Promise.all(jobs.map((job) => job.stop()));
    },
  };
}

const isSandboxed = ({ sandbox }: Environment): boolean => sandbox.protection().sandbox !== "none";

/** `own` are the tools of the extensions that were set up anew. */
export function toolsFor({ parent, id, readOnly, onBehalf }: Loan, own: Tool[]): Tool[] {
  let names = parent.prefix.tools.map(({ name }) => name).filter((name) => !WITHHELD.has(name));
  if (readOnly) names = names.filter((name) => !WRITERS.has(name));
  // Only the sandbox can keep a command from writing.
  if (readOnly && names.includes("bash") && !(isOwn(parent, "bash") && isSandboxed(parent.env)))
    names = [...new Set([...names, ...SEARCHERS])].filter((name) => name !== "bash" && parent.registry.tools.has(name));
  const lend = (tool: Tool): Tool => ({
    ...tool,
    execute: (args, context) => onBehalf(() => tool.execute(args, { ...context, subagentId: id })),
    route:
      tool.route &&
      (async (args, signal) => {
        const routed = await onBehalf(() => tool.route!(args, signal));
        return routed && { ...routed, tool: lend(routed.tool) };
      }),
  });
  return names.flatMap((name) =>
    isOwn(parent, name) ? own.filter((tool) => tool.name === name) : lend(parent.registry.tools.get(name)!),
  );
}

function refuseChange({ tool, effects }: Action): Ruling | undefined {
  const isHarmless = effects?.every(
    (effect) =>
      effect.kind === "read" ||
      (effect.kind === "browse" && (effect.does === "open" || effect.does === "read")) ||
      (effect.kind === "run" && tool === "bash" && !effect.escalate),
  );
  return isHarmless ? undefined : { verdict: "deny", reason: "You are read-only. Report what should be changed." };
}

function lendHooks({ parent, id, onBehalf }: Loan, { registry }: Kernel, isLent: (owner: string) => boolean): void {
  const marked = (action: Action): Action => Object.freeze({ ...action, subagentId: id });
  function lend<Name extends keyof Hooks>(name: Name, wrap: (hook: Hooks[Name]) => Hooks[Name]): void {
    for (const { owner, value } of parent.registry.handlers(name))
      if (isLent(owner)) registry.addHook(name, { owner, value: wrap(value) });
  }
  lend("instructions", (hook) => hook);
  lend("prepare", (hook) => (call, tools) => onBehalf(() => hook(call, tools)));
  lend("screen", (hook) => (call, signal) => onBehalf(() => hook(call, signal)));
  lend("authorize", (hook) => (action, signal) => onBehalf(() => hook(marked(action), signal)));
  lend("result", (hook) => (end) => onBehalf(() => hook({ ...end, action: end.action && marked(end.action) })));
}

/** In the parent's order. The guard, the checkpoint and the user's own hooks are among what is lent. */
export function extensionsFor(loan: Loan, ofParent: readonly Extension[], child: Kernel): Extension[] {
  const lending = (name: string, isLent: (owner: string) => boolean): Extension => ({
    name,
    setup: () => lendHooks(loan, child, isLent),
  });
  const readOnly: Extension = { name: "read-only", setup: (cairn) => cairn.hook("authorize", refuseChange) };
  return [
    ...(loan.readOnly ? [readOnly] : []),
    ...ofParent.map((one) => (SET_UP_ANEW.has(one.name) ? one : lending(one.name, (owner) => owner === one.name))),
    lending("others", (owner) => ofParent.every(({ name }) => name !== owner)),
  ];
}

/** Says the parent's constraints to a fresh context, and again whenever they change. */
export function lendConstraints({ parent }: Loan, cairn: Cairn): void {
  let told = "";
  cairn.hook("brief", async ({ fresh }) => {
    const rules = (await parent.registry.ask("constraints", () => [])).flat();
    const text = rules.map((rule) => `- ${rule}`).join("\n");
    const isDue = text !== "" && (fresh || text !== told);
    told = text;
    return isDue ? [{ kind: "constraints", text }] : undefined;
  });
}
