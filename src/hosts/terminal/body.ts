import type { PanelBody } from "../../protocol/panels.ts";
import { linesOfPatch } from "../../view/patch.ts";
import { diffCount, drawDiff } from "./diff.ts";
import { layOutGraph, rowLabel } from "./graph.ts";
import { bold, muted, toned } from "./paint.ts";
import { safe, wrap } from "./text.ts";
import { t } from "./words.ts";

/** What a panel holds, without its actions. */
export function drawBody(body: PanelBody, width: number, indent = " "): string[] {
  const wrapped = (text: string): string[] => wrap(text, width, indent);
  switch (body.kind) {
    case "text":
      return wrapped(toned(body.tone ?? "plain", safe(body.text)));
    case "image":
      return wrapped(`${muted(`[${t("Picture")}]`)} ${safe(body.caption ?? "")}`);
    case "list":
      return body.rows.map(rowLabel).flatMap(wrapped);
    case "graph":
      return layOutGraph(body.nodes).flatMap(({ label }) => wrapped(label));
    case "form":
      return [];
    case "diff":
      return body.files.flatMap(({ path, patch }, index) => {
        const lines = linesOfPatch(patch);
        const name = wrapped(`${bold(safe(path))}  ${diffCount(lines)}`);
        return [...(index > 0 ? [""] : []), ...name, ...drawDiff(lines, width, indent)];
      });
  }
}
