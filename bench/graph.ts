// Operations on a large task graph, with the lock and the write.
import { join } from "node:path";
import { applyUsersEdit, modelsAdd, taskNamed } from "../src/features/tasks/edits.ts";
import { boardOf, cycleThrough, nextTask, tasksOf } from "../src/features/tasks/graph.ts";
import { panelsOf } from "../src/features/tasks/panels.ts";
import { Store } from "../src/features/tasks/state.ts";
import { JournalFile } from "../src/system/journal.ts";
import { type Benchmark, repeated } from "./support/figures.ts";
import { World } from "./support/world.ts";

const GOALS = new Set(["g1"]);

/** Each task needs the two before it, so the graph is as deep as it is large. */
function add(store: Store, number: number): Promise<void> {
  const needs = [number - 1, number - 2].filter((need) => need >= 0).map(String);
  const fields = { id: String(number), text: `Port module ${number}`, check: `node test/${number}.js`, needs };
  return store.change((state) => modelsAdd(state, fields, GOALS, "g1"));
}

const finish = (store: Store, number: number): Promise<void> =>
  store.change((state) => [{ type: "task", task: { ...taskNamed(state, String(number)), state: "done" } }]);

export const graph: Benchmark = async function* (options) {
  for (const tasks of [100, 1000]) {
    const file = join((await World.create("cairn")).root, "journal.jsonl");
    const store = new Store(new JournalFile(file));
    for (let number = 0; number < tasks; number++) await add(store, number);
    for (let number = 0; number < tasks / 2; number++) await finish(store, number);

    const operations: Record<string, (run: number) => unknown> = {
      add: (run) => add(store, tasks + run),
      "done, and find the next": (run) =>
        finish(store, tasks / 2 + run).then(() => nextTask(store.state, tasksOf(store.state, GOALS))),
      "change premises": () =>
        applyUsersEdit(store, { type: "edit_task", taskId: `${tasks - 1}`, needs: [`${tasks - 2}`] }),
      "find a cycle": () => cycleThrough(store.state, "0", [String(tasks - 1)]),
      "every status": () => boardOf(store.state, "changed"),
      "both panels, as JSON": () => JSON.stringify(panelsOf(boardOf(store.state, "changed"))),
      "read the whole journal": () => new Store(new JournalFile(file)).state,
    };
    for (const [operation, work] of Object.entries(operations)) {
      const figures = await repeated(options, async (run) => {
        const start = performance.now();
        await work(run);
        return { ms: performance.now() - start };
      });
      yield { tasks, operation, ...figures };
    }
  }
};
