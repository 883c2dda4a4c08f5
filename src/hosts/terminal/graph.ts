import type { PanelRow } from "../../protocol/panels.ts";
import { mark, muted, toned } from "./paint.ts";
import { line } from "./text.ts";
import { known } from "./words.ts";

type Node = PanelRow & { needs: string[] };

const DEEPEST_INDENT = 6;

export function rowLabel({ text, badge, tone = "plain" }: PanelRow): string {
  return `${mark(tone)} ${badge ? `${toned(tone, line(known(badge)))}  ` : ""}${line(text)}`;
}

/** Each node stands under the last of its premises to be placed, and names them all. Nodes in a cycle come last. */
export function layOutGraph(nodes: Node[]): { node: Node; label: string }[] {
  const dependants = new Map(nodes.map(({ id }) => [id, [] as Node[]]));
  const awaited = new Map<Node, number>();
  for (const node of nodes) {
    const premises = [...new Set(node.needs)].filter((id) => dependants.has(id));
    awaited.set(node, premises.length);
    for (const id of premises) dependants.get(id)!.push(node);
  }
  const depths = new Map<Node, number>();
  const ready = nodes.filter((node) => awaited.get(node) === 0).map((node) => ({ node, depth: 0 }));
  ready.reverse();
  for (let next; (next = ready.pop());) {
    depths.set(next.node, next.depth);
    for (const node of dependants.get(next.node.id)!.toReversed())
      if (awaited.set(node, awaited.get(node)! - 1).get(node) === 0) ready.push({ node, depth: next.depth + 1 });
  }
  for (const node of nodes) if (!depths.has(node)) depths.set(node, 0);
  return [...depths].map(([node, depth]) => {
    const branch = depth > 0 ? muted(`${"  ".repeat(Math.min(depth, DEEPEST_INDENT) - 1)}└ `) : "";
    const needs = node.needs.length > 0 ? ` ← ${node.needs.join(", ")}` : "";
    return { node, label: `${branch}${rowLabel(node)}  ${muted(line(node.id + needs))}` };
  });
}
