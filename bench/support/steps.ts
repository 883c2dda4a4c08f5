// The model's calls, each with a sign that it worked.
import { times } from "./figures.ts";
import { call, type Step } from "./model.ts";
import type { Files } from "./world.ts";

const source = (n: number): string =>
  `export const state = "file ${n}, version 0";\n${times(17, (line) => `export const value${line} = "some text of a line";\n`).join("")}`;

export const sources = (count: number): Files => Object.fromEntries(times(count, (n) => [`src/${n}.ts`, source(n)]));

export const read = (n: number): Step => ({ events: call("read", { path: `src/${n}.ts` }), yields: `file ${n},` });

export const write = (n: number): Step => ({ events: call("write", { path: `src/${n}.ts`, content: source(n) }) });

export function edit(n: number, version = 0): Step {
  const edits = [{ oldText: `version ${version}"`, newText: `version ${version + 1}"` }];
  return { events: call("edit", { path: `src/${n}.ts`, edits }) };
}

export const bash = (n: number): Step => ({
  events: call("bash", { command: `echo said ${n}" times"` }),
  yields: `said ${n} times`,
});

/** Added, and then done with a check that passes. */
export const task = (n: number, check?: string): Step[] => [
  { events: call("task", { action: "add", id: `t${n}`, text: `Port module ${n}`, check }) },
  { events: call("task", { action: "done", id: `t${n}` }) },
];
