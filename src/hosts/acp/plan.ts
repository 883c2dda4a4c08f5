import type { PlanEntry } from "@agentclientprotocol/sdk";
import type { Panel } from "../../protocol/panels.ts";

/** A plan has three states where a task has six, so the rest is said in words. */
const REMARKS = new Map([
  ["claimed", "done, with no check"],
  ["verified", "verified"],
  ["stale", "stale: files changed after its check"],
  ["blocked", "blocked"],
]);

/** From the task graph. While Cairn works, the first task that waits for no other counts as under way. */
export function planOf(panel: Panel | undefined, isWorking: boolean): PlanEntry[] {
  const tasks = panel?.kind === "graph" ? panel.nodes.filter(({ badge }) => badge !== "dropped") : [];
  const left = new Set(tasks.flatMap(({ id, badge }) => (badge === "claimed" || badge === "verified" ? [] : id)));
  const next = isWorking && tasks.find(({ badge, needs }) => badge === "open" && !needs.some((id) => left.has(id)));
  return tasks.map((task) => {
    const remark = REMARKS.get(task.badge ?? "");
    const status = task === next ? "in_progress" : left.has(task.id) ? "pending" : "completed";
    return { content: remark ? `${task.text} (${remark})` : task.text, priority: "medium", status };
  });
}
